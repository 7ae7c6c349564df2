import { basename } from "node:path";
import type { LauncherName } from "./game.ts";

/** `usage`, `config`, `no_match` and `ambiguous` exit 2; `refused` exits 3; `cancelled` 130; the rest exit 1. */
export type ErrorCode =
  | "usage"
  | "config"
  | "no_match"
  | "ambiguous"
  | "refused"
  | "cancelled"
  | "busy"
  | "network"
  | "model"
  | "file"
  | "failed";

export interface Candidate {
  id: string;
  name: string;
  launcher: LauncherName;
}

interface ErrorDetails {
  /** The next thing for the player to try. */
  next?: string;
  candidates?: Candidate[];
  cause?: unknown;
}

/** A failure that the player can read: `message` names the cause. */
export class FunfaError extends Error {
  readonly _tag = "FunfaError";
  readonly code: ErrorCode;
  readonly next: string | undefined;
  readonly candidates: Candidate[] | undefined;

  constructor(code: ErrorCode, message: string, details: ErrorDetails = {}) {
    super(message, { cause: details.cause });
    this.code = code;
    this.next = details.next;
    this.candidates = details.candidates;
  }
}

export const messageOf = (cause: unknown): string => (cause instanceof Error ? cause.message : String(cause));

const SYSTEM_ERRORS = new Map([
  ["ENOSPC", { reason: "the drive is full", next: "Free some space and try again." }],
  ["EDQUOT", { reason: "the disk quota is used up", next: "Free some space and try again." }],
  ["EROFS", { reason: "the drive is read-only", next: "Mount the drive read-write and try again." }],
  ["EACCES", { reason: "permission was denied", next: "Check who owns it and its folder." }],
  ["EPERM", { reason: "permission was denied", next: "Check who owns it and its folder." }],
  ["ENOENT", { reason: "it does not exist", next: "Check the path, and that its drive is plugged in." }],
  ["EISDIR", { reason: "it is a folder", next: "Name a file." }],
  ["EIO", { reason: "the drive reported an error", next: "Check the drive or SD card." }],
]);

/** Words for whatever was thrown while `doing` something, such as "read /a/b". A FunfaError passes through. */
export function explain(cause: unknown, doing: string, code: ErrorCode = "file"): FunfaError {
  if (cause instanceof FunfaError) return cause;
  const { code: systemCode = "", path } = (cause ?? {}) as Partial<NodeJS.ErrnoException>;
  const known = SYSTEM_ERRORS.get(systemCode);
  // "Check who owns it" is no help until the file has been named.
  const where = known && path && !doing.includes(basename(path)) && !doing.includes("/") ? ` (${path})` : "";
  const message = `Could not ${doing}${where}: ${known?.reason ?? messageOf(cause).replace(/\.$/, "")}.`;
  return new FunfaError(code, message, { next: known?.next, cause });
}
