import { type Dirent, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { meansAbsent, obstacleAt, realFolder } from "@funfa/files/paths";
import { explain } from "@funfa/plan/error";
import { formatBytes } from "@funfa/plan/units";
import { LIMITS } from "./keyvalues/entry.ts";

export type Warn = (message: string) => void;

/** Null when the file is not there. Throws for one that cannot be read, is too large or is no plain file. */
export function readBytes(path: string): Buffer | null {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return null;
    if (!stats.isFile()) throw new Error("it is not a plain file");
    if (stats.size > LIMITS.bytes) throw new Error(`it is larger than ${formatBytes(LIMITS.bytes)}`);
    return readFileSync(path);
  } catch (cause) {
    if (meansAbsent(cause)) return null;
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

/** The real path of a launcher's folder. One that is there but shut gives null too, with a warning. */
export function openFolder(path: string, warn: Warn): string | null {
  const obstacle = obstacleAt(path);
  if (obstacle) warn(obstacle);
  return obstacle ? null : realFolder(path);
}

export function listFolder(path: string, warn: Warn = () => {}): Dirent[] {
  try {
    return readdirSync(path, { withFileTypes: true });
  } catch (cause) {
    if (!meansAbsent(cause)) warn(explain(cause, `read ${path}`).message);
    return [];
  }
}

/** A program's path by way of its real folder, so that it lies within the game's. Null unless it is absolute. */
export const realProgram = (path: string): string | null =>
  path.startsWith("/") ? join(realFolder(dirname(path)) ?? dirname(path), basename(path)) : null;
