import { basename, dirname, join } from "node:path";
import { isTooWide } from "@funfa/plan/game-folder";
import { expandHome, isWithin, type Places } from "@funfa/plan/places";
import { readFile, realFolder, type Warn } from "./files.ts";
import type { Launchers } from "./launcher.ts";

const USUAL_FOLDERS = "Desktop Documents Downloads Music Pictures Videos Games".split(" ");

/** Documents, Downloads and the like, under whatever name and on whatever drive the player keeps them. */
function userFolders({ env, home, configHome }: Places, warn: Warn): string[] {
  const file = readFile(join(configHome, "user-dirs.dirs"), String, warn) ?? "";
  const listed = Array.from(file.matchAll(/^\uFEFF?XDG_[A-Z]+_DIR="?([^"\r\n]+)/gm), (match) => match[1] as string);
  const exported = Object.entries(env).flatMap(
    ([name, value]) => (/^XDG_[A-Z]+_(?:DIR|HOME)$/.test(name) && value) || [],
  );
  return [...listed, ...exported, ...USUAL_FOLDERS.map((name) => `~/${name}`)].map((path) => expandHome(path, home));
}

/** Gives the real path of a folder that can be one game's own; null for one that is missing or too wide. */
export function makeOwnFolder(places: Places, found: Launchers["found"], warn: Warn): (path: string) => string | null {
  const home = realFolder(places.home) ?? places.home;
  const named = [...found.flatMap(({ root, libraries }) => [root, ...libraries]), ...userFolders(places, warn)];
  const guarded = [home, ...named.filter((path) => path.startsWith("/")).map((path) => realFolder(path) ?? path)];
  return (path) => {
    const real = path.startsWith("/") ? realFolder(path) : null;
    if (!real) return null;
    // The full test is too slow for thousands of games, and nearly all lie where Steam put them.
    const isUsual = basename(real) === "pfx" || dirname(real).endsWith("/steamapps/common");
    if (isUsual && !guarded.some((other) => isWithin(other, real))) return real;
    return isTooWide(real, { home, guarded }) ? null : real;
  };
}
