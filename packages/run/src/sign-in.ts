export type { LoginPrompts } from "@funfa/agent/agent";
export { login, logout } from "@funfa/agent/login";
