import { closeSync, constants, openSync, readSync } from "node:fs";
import { MB } from "@funfa/plan/units";
import { attempt, statOf } from "./paths.ts";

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
