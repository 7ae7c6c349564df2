import { accessSync, constants, type Dirent, readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { explain } from "@funfa/plan/error";

/** For what is optional: a file that is missing or unreadable gives null. */
export function attempt<T>(read: () => T): NonNullable<T> | null {
  try {
    return read() ?? null;
  } catch {
    return null;
  }
}

export const meansAbsent = (cause: unknown): boolean =>
  ["ENOENT", "ENOTDIR"].includes((cause as NodeJS.ErrnoException).code ?? "");

/** Follows links. Null for what is missing or out of reach. */
export const statOf = (path: string): Stats | null => attempt(() => statSync(path, { throwIfNoEntry: false }));

/** True only when the system says so: a file behind a folder that cannot be read may well be there. */
export const isAbsent = (path: string): boolean =>
  attempt(() => statSync(path, { throwIfNoEntry: false }) === undefined) ?? false;

/** Why a path cannot be read, as a sentence that names it. Null when it can be, or is simply not there. */
export function obstacleAt(path: string): string | null {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats) accessSync(path, constants.R_OK | (stats.isDirectory() ? constants.X_OK : 0));
    return null;
  } catch (cause) {
    return meansAbsent(cause) ? null : explain(cause, `read ${path}`).message;
  }
}

export const realFolder = (path: string): string | null =>
  statOf(path)?.isDirectory() ? attempt(() => realpathSync.native(path)) : null;

/** Sorted by name. */
export const entriesOf = (folder: string): Dirent[] =>
  attempt(() => readdirSync(folder, { withFileTypes: true }))?.sort((a, b) => (a.name < b.name ? -1 : 1)) ?? [];

/** As much of `path` as exists, in the letter case on disk, and the names that follow it. */
function followIgnoringCase(folder: string, path: string): { found: string; rest: string[] } {
  if (statOf(join(folder, path))) return { found: path, rest: [] };
  const rest = path.split("/");
  let found = "";
  for (let name = rest[0]; name !== undefined; name = rest[0]) {
    const lower = name.toLowerCase();
    const names = attempt(() => readdirSync(join(folder, found))) ?? [];
    const match = names.includes(name) ? name : names.filter((other) => other.toLowerCase() === lower).sort()[0];
    if (match === undefined) break;
    found = join(found, match);
    rest.shift();
  }
  return { found, rest };
}

/** The path under `folder` as it is spelt on disk, found without regard to letter case, as Windows would. */
export function findIgnoringCase(folder: string, path: string): string | null {
  const { found, rest } = followIgnoringCase(folder, path);
  return rest.length === 0 ? found : null;
}

/** The same as a whole path, which goes on as given from where nothing matches. */
export function inAnyCase(folder: string, path: string): string {
  const { found, rest } = followIgnoringCase(folder, path);
  return join(folder, found, ...rest);
}

/** The names in a folder that need not exist. Unlike `entriesOf`, it throws for one that cannot be read. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === "ENOENT") return [];
    throw cause;
  }
}
