export * from "@funfa/files/paths";
export * from "@funfa/files/read";
