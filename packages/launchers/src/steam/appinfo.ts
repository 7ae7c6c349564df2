import { closeSync, fstatSync, readSync, statSync } from "node:fs";
import { openToRead } from "@funfa/files/read";
import { explain } from "@funfa/plan/error";
import { MB } from "@funfa/plan/units";
import type { Warn } from "../files.ts";
import { findText, parseBinary, type Shape, type ShapeLiteral, shapeOf } from "../keyvalues/binary.ts";
import { childrenOf, type Entry, LIMITS } from "../keyvalues/entry.ts";

/** Steam's cache of what the store knows. It reaches hundreds of megabytes, so records are read only when asked for. */
export interface AppInfo {
  /** Some keys of one app. `shape` comes from `appShape`. */
  app(id: string, shape: Shape): Entry | undefined;
  /** One text of one app. `path` comes from `appPath`. */
  text(id: string, path: readonly string[]): string | undefined;
  /** Reading each app as its id comes takes one pass over the file. */
  forEachId(visit: (id: string) => void): void;
}

export const appShape = (keys: ShapeLiteral): Shape => shapeOf({ appinfo: keys });

export const appPath = (...keys: string[]): string[] => ["appinfo", ...keys];

const VERSIONS = new Map([
  [0x07564427, 27],
  [0x07564428, 28],
  [0x07564429, 29],
]);
const WINDOW_BYTES = MB / 8;

const NO_APPS: AppInfo = { app: () => undefined, text: () => undefined, forEachId: () => {} };

function readerOf(descriptor: () => number, size: number, damaged: (cause: unknown) => void): AppInfo {
  const reused = Buffer.allocUnsafe(WINDOW_BYTES);

  let window = reused;
  let [windowStart, windowEnd] = [0, 0];

  /** Brings some bytes into the window, and gives their offset in it. */
  function load(start: number, length: number, ahead: number): number {
    if (start < windowStart || start + length > windowEnd) {
      if (length < 0 || start + length > size) throw new SyntaxError("it is cut short");
      if (length > LIMITS.bytes) throw new SyntaxError("one of its records is too large");
      window = length > WINDOW_BYTES ? Buffer.allocUnsafe(length) : reused;
      windowStart = start;
      windowEnd = start + readSync(descriptor(), window, 0, Math.max(length, ahead), start);
      if (start + length > windowEnd) throw new SyntaxError("it is cut short");
    }
    return start - windowStart;
  }

  function bytesAt(start: number, length: number): Buffer {
    const offset = load(start, length, 0);
    return window.subarray(offset, offset + length);
  }

  const version = VERSIONS.get(bytesAt(0, 4).readUInt32LE());
  if (!version) throw new SyntaxError("its format is not one that this funfa knows");
  const recordsEnd = version >= 29 ? Number(bytesAt(8, 8).readBigUInt64LE()) : size;
  const table = version >= 29 ? bytesAt(recordsEnd + 4, size - recordsEnd - 4) : undefined;
  const keys = table?.toString().split("\0");
  if (keys && keys.length <= bytesAt(recordsEnd, 4).readUInt32LE()) throw new SyntaxError("it is cut short");
  const headerBytes = version >= 28 ? 68 : 48;
  const starts = new Map<number, number>();
  let next = version >= 29 ? 16 : 8;

  /** Hops over one more record, and gives its id; 0 at the end. */
  function indexNext(): number {
    const start = next;
    next = recordsEnd;
    if (start + 8 > recordsEnd) return 0;
    const offset = load(start, 8, WINDOW_BYTES);
    const id = window.readUInt32LE(offset);
    if (id === 0) return 0;
    const end = start + 8 + window.readUInt32LE(offset + 4);
    if (end > recordsEnd) throw new SyntaxError("it is cut short");
    if (starts.size >= LIMITS.entries) throw new SyntaxError("it lists too many apps");
    starts.set(id, start);
    next = end;
    return id;
  }

  let [blobStart, blobEnd] = [0, 0];

  /** Brings an app's KeyValues into the window, between `blobStart` and `blobEnd`. False when it has none. */
  function loadApp(id: number): boolean {
    for (let met = starts.has(id) ? id : indexNext(); met !== id && met !== 0; ) met = indexNext();
    const start = starts.get(id);
    if (start === undefined) return false;
    const head = load(start, 8, 4096);
    const length = 8 + window.readUInt32LE(head + 4);
    const offset = load(start, length, 0);
    blobStart = offset + headerBytes;
    blobEnd = offset + length;
    return blobStart < blobEnd;
  }

  return {
    app(id, shape) {
      try {
        if (loadApp(Number(id)))
          return childrenOf(parseBinary(window.subarray(blobStart, blobEnd), { shape, keys }))[0];
      } catch (cause) {
        damaged(cause);
      }
    },
    text(id, path) {
      try {
        if (loadApp(Number(id))) return findText(window, blobStart, path, keys);
      } catch (cause) {
        damaged(cause);
      }
    },
    forEachId(visit) {
      try {
        for (const id of [...starts.keys()]) visit(String(id));
        for (let id = indexNext(); id !== 0; id = indexNext()) visit(String(id));
      } catch (cause) {
        damaged(cause);
      }
    },
  };
}

/** A file that is missing, damaged or of a newer format knows no apps: funfa carries on without it. */
export function openAppInfo(path: string, warn: Warn): AppInfo {
  let warned = false;
  const damaged = (cause: unknown): void => {
    if (!warned) warn(explain(cause, `read ${path}`).message);
    warned = true;
  };
  let descriptor: number | null = null;
  let [reader, readerStamp] = [NO_APPS, ""];

  /** The file is open only until the caller next waits. Steam may replace it then, and offsets lose their meaning. */
  function current(): AppInfo {
    if (descriptor !== null) return reader;
    try {
      if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return NO_APPS;
      descriptor = openToRead(path);
      queueMicrotask(() => {
        closeSync(descriptor as number);
        descriptor = null;
      });
      const { ino, size, mtimeMs } = fstatSync(descriptor);
      const stamp = `${ino} ${size} ${mtimeMs}`;
      if (stamp !== readerStamp) [reader, readerStamp] = [readerOf(() => descriptor as number, size, damaged), stamp];
    } catch (cause) {
      [reader, readerStamp] = [NO_APPS, ""];
      damaged(cause);
    }
    return reader;
  }

  return {
    app: (id, shape) => current().app(id, shape),
    text: (id, keys) => current().text(id, keys),
    forEachId: (visit) => current().forEachId(visit),
  };
}
