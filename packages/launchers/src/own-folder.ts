import { basename, dirname, join } from "node:path";
import { realFolder } from "@funfa/files/paths";
import { isTooWide } from "@funfa/plan/game-folder";
import { isWithin, type Places } from "@funfa/plan/places";
import { userFolders } from "@funfa/plan/user-folders";
import { readFile, type Warn } from "./files.ts";
import type { Launchers } from "./launcher.ts";

/** Any of these can be a link to another drive. */
const USUAL_FOLDERS = ["Desktop", "Documents", "Downloads", "Music", "Pictures", "Videos", "Games"];

/** Gives the real path of a folder that can be one game's own; null for one that is missing or too wide. */
export function makeOwnFolder(places: Places, found: Launchers["found"], warn: Warn): (path: string) => string | null {
  const home = realFolder(places.home) ?? places.home;
  const userDirs = readFile(join(places.configHome, "user-dirs.dirs"), String, warn) ?? "";
  const named = [
    ...found.flatMap(({ root, libraries }) => [root, ...libraries]),
    ...userFolders(places, userDirs),
    ...USUAL_FOLDERS.map((name) => join(home, name)),
  ];
  const guarded = [home, ...named.map((path) => realFolder(path) ?? path)];
  return (path) => {
    const real = path.startsWith("/") ? realFolder(path) : null;
    if (!real) return null;
    // The full test is too slow for thousands of games, and nearly all lie where Steam put them.
    const isUsual = basename(real) === "pfx" || dirname(real).endsWith("/steamapps/common");
    if (isUsual && !guarded.some((other) => isWithin(other, real))) return real;
    return isTooWide(real, { home, guarded }) ? null : real;
  };
}
