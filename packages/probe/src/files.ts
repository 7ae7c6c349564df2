export { findIgnoringCase } from "@funfa/files/paths";
