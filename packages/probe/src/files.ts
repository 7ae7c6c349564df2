import { closeSync, constants, type Dirent, openSync, readdirSync, readSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { MB } from "@funfa/plan/units";

/** Every file that the probe reads is optional: one that is missing or unreadable is simply not evidence. */
export function attempt<T>(read: () => T): NonNullable<T> | null {
  try {
    return read() ?? null;
  } catch {
    return null;
  }
}

export const statOf = (path: string): Stats | null => attempt(() => statSync(path, { throwIfNoEntry: false }));

/** True only when the system says so: a file behind a folder that cannot be read may well be there. */
export const isAbsent = (path: string): boolean =>
  attempt(() => statSync(path, { throwIfNoEntry: false }) === undefined) ?? false;

export const entriesOf = (folder: string): Dirent[] =>
  attempt(() => readdirSync(folder, { withFileTypes: true }))?.sort((a, b) => (a.name < b.name ? -1 : 1)) ?? [];

/** For a path that was just seen to be a regular file. Should a FIFO have taken its place, this does not wait. */
export const openToRead = (path: string): number => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);

/** Fills `buffer` from `position`, and returns the part that the file had bytes for. */
export function readInto(descriptor: number, buffer: Buffer, position: number): Buffer {
  let filled = 0;
  while (filled < buffer.length) {
    const count = readSync(descriptor, buffer, filled, buffer.length - filled, position + filled);
    if (count === 0) break;
    filled += count;
  }
  return buffer.subarray(0, filled);
}

export type ReadAt = (position: number, length: number) => Buffer;

/** Null for anything but a readable regular file: FIFOs and devices are never opened. */
export function withFile<T>(path: string, use: (readAt: ReadAt, size: number) => T): T | null {
  const stats = statOf(path);
  if (!stats?.isFile()) return null;
  const descriptor = attempt(() => openToRead(path));
  if (descriptor === null) return null;
  const readAt: ReadAt = (position, length) => readInto(descriptor, Buffer.allocUnsafe(length), position);
  const result = attempt(() => use(readAt, stats.size));
  closeSync(descriptor);
  return result;
}

/** A file's first bytes. Files of procfs and some of sysfs claim a size of 0. */
export const readStart = (path: string, limit: number): Buffer | null =>
  withFile(path, (readAt, size) => readAt(0, Math.min(size || limit, limit)));

const decoder = new TextDecoder();
export const decode = (bytes: Uint8Array): string => decoder.decode(bytes);

export function readText(path: string, limit: number = MB): string | null {
  const bytes = readStart(path, limit);
  return bytes && decode(bytes);
}

/** The path under `folder` as it is spelt on disk, found without regard to letter case, as Windows would. */
export function findIgnoringCase(folder: string, path: string): string | null {
  if (statOf(join(folder, path))) return path;
  let found = "";
  for (const name of path.split("/")) {
    const names = entriesOf(join(folder, found)).map((entry) => entry.name);
    const match = names.includes(name) ? name : names.find((other) => other.toLowerCase() === name.toLowerCase());
    if (match === undefined) return null;
    found = join(found, match);
  }
  return found;
}
