import {
  closeSync,
  type Dirent,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  realpathSync,
  type Stats,
  statSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { explain } from "@funfa/plan/error";
import { formatBytes } from "@funfa/plan/units";
import { LIMITS } from "./keyvalues/entry.ts";

export type Warn = (message: string) => void;

export const isAbsent = (cause: unknown): boolean =>
  ["ENOENT", "ENOTDIR"].includes((cause as NodeJS.ErrnoException).code ?? "");

/** Null for what is missing or out of reach. */
export function statOf(path: string): Stats | null {
  try {
    return statSync(path, { throwIfNoEntry: false }) ?? null;
  } catch {
    return null;
  }
}

export function realFolder(path: string): string | null {
  return statOf(path)?.isDirectory() ? realpathSync.native(path) : null;
}

/** Null when the file is not there. Throws for one that cannot be read, is too large or is no plain file. */
export function readBytes(path: string): Buffer | null {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return null;
    if (!stats.isFile()) throw new Error("it is not a plain file");
    if (stats.size > LIMITS.bytes) throw new Error(`it is larger than ${formatBytes(LIMITS.bytes)}`);
    return readFileSync(path);
  } catch (cause) {
    if (isAbsent(cause)) return null;
    throw cause;
  }
}

/** A file that is missing gives undefined; so does one that is damaged, with a warning that names it. */
export function readFile<T>(path: string, parse: (bytes: Buffer) => T, warn: Warn): T | undefined {
  try {
    const bytes = readBytes(path);
    if (bytes?.length === 0) throw new Error("it is empty");
    return bytes ? parse(bytes) : undefined;
  } catch (cause) {
    warn(explain(cause, `read ${path}`).message);
    return undefined;
  }
}

const head = Buffer.allocUnsafe(4096);

/** The first bytes of a plain file, as Latin-1; "" when it cannot be read. */
export function readHead(path: string, most = head.length): string {
  try {
    const descriptor = openSync(path, "r");
    try {
      return head.toString("latin1", 0, readSync(descriptor, head, 0, most, 0));
    } finally {
      closeSync(descriptor);
    }
  } catch {
    return "";
  }
}

export function listFolder(path: string, warn: Warn = () => {}): Dirent[] {
  try {
    return readdirSync(path, { withFileTypes: true });
  } catch (cause) {
    if (!isAbsent(cause)) warn(explain(cause, `read ${path}`).message);
    return [];
  }
}

/** A path under `folder` in the letter case that the disk has; as given where nothing matches. */
export function inAnyCase(folder: string, relative: string): string {
  const asGiven = join(folder, relative);
  if (statOf(asGiven)) return asGiven;
  return relative.split("/").reduce((parent, name) => {
    const names = listFolder(parent).map((entry) => entry.name);
    const match = names.includes(name) ? name : names.find((other) => other.toLowerCase() === name.toLowerCase());
    return join(parent, match ?? name);
  }, folder);
}

/** A program's path by way of its real folder, so that it lies within the game's. Null unless it is absolute. */
export const realProgram = (path: string): string | null =>
  path.startsWith("/") ? join(realFolder(dirname(path)) ?? dirname(path), basename(path)) : null;
