import { closeSync, openSync, readSync } from "node:fs";
import { explain } from "@funfa/plan/error";
import { MB } from "@funfa/plan/units";
import { statOf, type Warn } from "../files.ts";
import { parseBinary, type Shape, type ShapeLiteral, shapeOf } from "../keyvalues/binary.ts";
import { childrenOf, type Entry, LIMITS } from "../keyvalues/entry.ts";

/** Steam's cache of what the store knows. It reaches hundreds of megabytes, so records are read only when asked for. */
export interface AppInfo {
  /** Some keys of one app. `shape` comes from `appShape`. */
  app(id: string, shape: Shape): Entry | undefined;
  /** Reading each app as its id comes takes one pass over the file. */
  ids(): Iterable<string>;
}

export const appShape = (keys: ShapeLiteral): Shape => shapeOf({ appinfo: keys });

const VERSIONS = new Map([
  [0x07564427, 27],
  [0x07564428, 28],
  [0x07564429, 29],
]);
const WINDOW_BYTES = MB / 8;

// The file stays open so that offsets keep their meaning when Steam replaces it.
const closeWhenDropped = new FinalizationRegistry(closeSync);

function open(path: string, size: number, damaged: (cause: unknown) => void): AppInfo {
  const descriptor = openSync(path, "r");
  const reused = Buffer.allocUnsafe(WINDOW_BYTES);
  closeWhenDropped.register(reused, descriptor);
  let window = reused;
  let [windowStart, windowEnd] = [0, 0];

  /** Brings some bytes into the window, and gives their offset in it. */
  function load(start: number, length: number, ahead: number): number {
    if (start < windowStart || start + length > windowEnd) {
      if (length < 0 || start + length > size) throw new SyntaxError("it is cut short");
      if (length > LIMITS.bytes) throw new SyntaxError("one of its records is too large");
      window = length > WINDOW_BYTES ? Buffer.allocUnsafe(length) : reused;
      windowStart = start;
      windowEnd = start + readSync(descriptor, window, 0, Math.max(length, ahead), start);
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

  function orWarn<T>(read: () => T): T | undefined {
    try {
      return read();
    } catch (cause) {
      return void damaged(cause);
    }
  }

  return {
    app: (id, shape) =>
      orWarn(() => {
        const wanted = Number(id);
        for (let met = starts.has(wanted) ? wanted : indexNext(); met !== wanted && met !== 0; ) met = indexNext();
        const start = starts.get(wanted);
        if (start === undefined) return undefined;
        const offset = load(start, 8, 4096);
        const blob = bytesAt(start + headerBytes, 8 + window.readUInt32LE(offset + 4) - headerBytes);
        return childrenOf(parseBinary(blob, { shape, keys }))[0];
      }),
    *ids() {
      for (const id of [...starts.keys()]) yield String(id);
      for (let id = orWarn(indexNext); id; id = orWarn(indexNext)) yield String(id);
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
  try {
    const stats = statOf(path);
    if (stats?.isFile()) return open(path, stats.size, damaged);
  } catch (cause) {
    damaged(cause);
  }
  return { app: () => undefined, ids: () => [] };
}
