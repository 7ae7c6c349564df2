import {
  chmodSync,
  closeSync,
  constants,
  copyFileSync,
  lstatSync,
  openSync,
  readlinkSync,
  readSync,
  type Stats,
  utimesSync,
} from "node:fs";
import { FunfaError } from "@funfa/plan/error";
import { MB } from "@funfa/plan/units";
import type { Entry } from "../journal/format.ts";

/** What is at a path, without following a last link. */
export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === "ENOTDIR") return undefined;
    throw cause;
  }
}

/** As text, since one may not fit a number. */
export const inodeAt = (path: string): string | undefined =>
  statOf(path) && String(lstatSync(path, { bigint: true }).ino);

export const modeOf = (stats: Stats): number => stats.mode & 0o7777;

export const isSpecial = (stats: Pick<Stats, "isFile" | "isDirectory" | "isSymbolicLink">): boolean =>
  !stats.isFile() && !stats.isDirectory() && !stats.isSymbolicLink();

const chunk = Buffer.allocUnsafe(MB);

export function hashFile(path: string): string {
  const hasher = new Bun.CryptoHasher("sha256");
  const file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    for (let read = readSync(file, chunk); read > 0; read = readSync(file, chunk))
      hasher.update(chunk.subarray(0, read));
  } finally {
    closeSync(file);
  }
  return hasher.digest("hex");
}

export function entryAt(path: string): Entry | null {
  const stats = statOf(path);
  if (!stats) return null;
  if (isSpecial(stats)) throw new FunfaError("refused", `${path} is not an ordinary file, so funfa leaves it alone.`);
  if (stats.isSymbolicLink()) return { type: "link", target: readlinkSync(path) };
  if (stats.isDirectory()) return { type: "folder", mode: modeOf(stats) };
  return { type: "file", sha256: hashFile(path), mode: modeOf(stats), modified: stats.mtimeMs };
}

export function sameContent(first: Entry | null, second: Entry | null): boolean {
  if (first?.type === "file") return second?.type === "file" && first.sha256 === second.sha256;
  if (first?.type === "link") return second?.type === "link" && first.target === second.target;
  return first?.type === second?.type;
}

export const modeIn = (entry: Entry | null): number | null => (entry && entry.type !== "link" ? entry.mode : null);

export const sameEntry = (first: Entry | null, second: Entry | null): boolean =>
  sameContent(first, second) && modeIn(first) === modeIn(second);

/** exFAT and NTFS give every file one mode, and refuse to change it. */
export function setMode(path: string, mode: number): void {
  try {
    chmodSync(path, mode);
  } catch (cause) {
    if (!["EPERM", "ENOTSUP", "ENOSYS"].includes((cause as NodeJS.ErrnoException).code ?? "")) throw cause;
  }
}

/** Copies to a new file, by reflink where the filesystem has them. */
export function copyFile(from: string, to: string, { mode, modified }: { mode: number; modified: number }): void {
  copyFileSync(from, to, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
  setMode(to, mode);
  utimesSync(to, modified / 1000, modified / 1000);
}
