import { closeSync, futimesSync, linkSync, mkdirSync, openSync, symlinkSync, unlinkSync, writeSync } from "node:fs";
import { FunfaError } from "@funfa/plan/error";
import { formatBytes, GB, MB } from "@funfa/plan/units";
import type { TarEntry } from "@funfa/web/tar-reader";
import { needSpace } from "../disk/guards.ts";
import type { Chunks } from "./decompress.ts";

const MOST_UNPACKED_BYTES = 16 * GB;
const LONGEST_PATH = 1024;
const SPACE_CHECK_BYTES = 32 * MB;
/** What even an empty file or folder takes on a drive. */
const ENTRY_BYTES = 4096;

/** Paths are relative to the folder unpacked into. */
export interface Unpacked {
  files: string[];
  links: string[];
}

export const unsafeEntry = (path: string, why: string): FunfaError =>
  new FunfaError(
    "failed",
    `Nothing was installed, because the archive's ${JSON.stringify(path.slice(0, 200))} ${why}.`,
  );

export function checkSize(bytes: number, entries: number, mostEntries: number): void {
  if (bytes <= MOST_UNPACKED_BYTES && entries <= mostEntries) return;
  const limit = entries > mostEntries ? `${mostEntries} files and folders` : formatBytes(MOST_UNPACKED_BYTES);
  throw new FunfaError("failed", `The archive holds more than funfa's limit of ${limit}, so nothing was installed.`);
}

/** "" for the archive's own root. */
function insidePath(path: string): string {
  const parts = path.split("/").filter((part) => part !== "" && part !== ".");
  if (/^(\/|[a-z]:)/i.test(path) || path.split(/[/\\]/).includes("..")) throw unsafeEntry(path, "leads outside it");
  if (path.length > LONGEST_PATH || path.includes("\0")) throw unsafeEntry(path, "is not a usable name");
  return parts.join("/");
}

/** Writes a new file. It never opens one that is there, so it never follows a link. */
export async function writeNew(
  path: string,
  chunks: Chunks,
  { mode, modified }: { mode: number; modified?: number },
  beforeWrite: (bytes: number) => void,
): Promise<void> {
  const file = openSync(path, "wx", mode);
  try {
    for await (const chunk of chunks) {
      beforeWrite(chunk.length);
      for (let at = 0; at < chunk.length; ) at += writeSync(file, chunk, at);
    }
    if (modified !== undefined) futimesSync(file, modified / 1000, modified / 1000);
  } finally {
    closeSync(file);
  }
}

/** Told of each write before it is made, this throws once the drive is too full, or the step was stopped. */
export function writeGuard(folder: string, signal: AbortSignal): (bytes: number) => void {
  let checkedRoom = 0;
  return (bytes) => {
    signal.throwIfAborted();
    if (bytes > checkedRoom) {
      checkedRoom = Math.max(bytes, SPACE_CHECK_BYTES);
      needSpace(folder, checkedRoom);
    }
    checkedRoom -= bytes;
  };
}

/**
 * Unpacks into a new folder of funfa's own. Links are made last, so nothing is written through one; the caller
 * judges where they lead.
 */
export async function unpack(
  entries: AsyncIterable<TarEntry>,
  folder: string,
  { mostEntries, signal }: { mostEntries: number; signal: AbortSignal },
): Promise<Unpacked> {
  const types = new Map<string, "file" | "folder" | "link">([["", "folder"]]);
  const links = new Map<string, string>();
  mkdirSync(folder, { mode: 0o755 });
  const beforeWrite = writeGuard(folder, signal);
  let [bytes, count] = [0, 0];
  const parentOf = (path: string): string => path.slice(0, Math.max(path.lastIndexOf("/"), 0));

  function makeFolder(path: string, wantedBy: string): void {
    const type = types.get(path);
    if (type === "folder") return;
    if (type) throw unsafeEntry(wantedBy, `would be written through the ${type} ${JSON.stringify(path)}`);
    makeFolder(parentOf(path), wantedBy);
    // On a drive that ignores letter case, it may be there under another spelling.
    mkdirSync(`${folder}/${path}`, { recursive: true, mode: 0o755 });
    types.set(path, "folder");
  }

  for await (const entry of entries) {
    const path = insidePath(entry.path);
    bytes += entry.size;
    checkSize(bytes, Math.max(++count, types.size - 1), mostEntries);
    beforeWrite(ENTRY_BYTES);
    if (entry.type === "other") throw unsafeEntry(path, "is not an ordinary file, folder or link");
    makeFolder(entry.type === "folder" ? path : parentOf(path), path);
    if (entry.type === "folder") continue;

    const [earlier, type] = [types.get(path), entry.type === "symlink" ? ("link" as const) : ("file" as const)];
    if (earlier && earlier !== type) throw unsafeEntry(entry.path, `is both a ${earlier} and a ${type}`);
    if (earlier === "file") unlinkSync(`${folder}/${path}`);
    if (entry.type === "symlink") {
      if (entry.link.length > LONGEST_PATH) throw unsafeEntry(path, "is a link to a name that is too long");
      links.set(path, entry.link);
    } else if (entry.type === "hardlink") {
      const original = insidePath(entry.link);
      if (types.get(original) !== "file") throw unsafeEntry(path, "is a link to a file that it does not hold");
      linkSync(`${folder}/${original}`, `${folder}/${path}`);
    } else {
      const mode = (entry.mode & 0o755) | 0o600;
      await writeNew(`${folder}/${path}`, entry.body, { mode, modified: entry.modified }, beforeWrite);
    }
    types.set(path, type);
  }
  signal.throwIfAborted();
  for (const [path, target] of links) symlinkSync(target, `${folder}/${path}`);
  return { files: [...types].flatMap(([path, type]) => (type === "file" ? path : [])), links: [...links.keys()] };
}
