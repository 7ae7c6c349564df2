import { mkdirSync, renameSync, rmdirSync, unlinkSync } from "node:fs";
import { FunfaError } from "@funfa/plan/error";
import type { Entry } from "../journal/format.ts";
import { entryAt, sameContent, setMode } from "./entry.ts";

/** Turns what is at `path` into `wanted` by one system call, and reads it back. A file or link comes from `staged`. */
export function putEntry(path: string, present: Entry | null, wanted: Entry | null, staged: string | null): void {
  if (present === null && wanted === null) return;
  if (wanted === null) (present?.type === "folder" ? rmdirSync : unlinkSync)(path);
  else if (wanted.type === "folder") {
    if (present === null) mkdirSync(path);
    setMode(path, wanted.mode);
  } else if (staged !== null) renameSync(staged, path);
  if (!sameContent(entryAt(path), wanted)) throw new FunfaError("file", `${path} did not read back as it was written.`);
}

/** A rename cannot put a file in a folder's place, or the reverse, so that takes two changes. */
export const inSingleCalls = (before: Entry | null, after: Entry | null): [Entry | null, Entry | null][] =>
  before && after && (before.type === "folder") !== (after.type === "folder")
    ? [
        [before, null],
        [null, after],
      ]
    : [[before, after]];
