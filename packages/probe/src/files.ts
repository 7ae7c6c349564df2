export { findIgnoringCase } from "@funfa/files/paths";
export { readStart } from "@funfa/files/read";
