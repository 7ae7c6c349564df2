import { expandHome, type Places } from "./places.ts";

/** Documents, Downloads and the like, under the player's own names. `userDirs` is the text of `user-dirs.dirs`. */
export function userFolders({ env, home }: Places, userDirs: string): string[] {
  const listed = Array.from(userDirs.matchAll(/^\uFEFF?XDG_[A-Z]+_DIR="?([^"\r\n]+)/gm), ([, path = ""]) => path);
  const exported = Object.entries(env).flatMap(
    ([name, value]) => (/^XDG_[A-Z]+_(?:DIR|HOME)$/.test(name) && value) || [],
  );
  return [...listed, ...exported].map((path) => expandHome(path, home)).filter((path) => path.startsWith("/"));
}
