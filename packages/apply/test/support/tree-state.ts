import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";

/** Every path under a folder with its type, mode and bytes, to compare before and after. */
export function treeState(root: string, state: Record<string, string> = {}, under = "") {
  for (const name of readdirSync(join(root, under)).sort()) {
    const path = join(under, name);
    const stats = lstatSync(join(root, path));
    const mode = (stats.mode & 0o7777).toString(8);
    if (stats.isSymbolicLink()) state[path] = `link ${readlinkSync(join(root, path))}`;
    else if (stats.isFile()) state[path] = `file ${mode} ${readFileSync(join(root, path), "latin1")}`;
    else state[path] = `${stats.isDirectory() ? "folder" : "special"} ${mode}`;
    if (stats.isDirectory()) treeState(root, state, path);
  }
  return state;
}

/** The paths under a folder whose bytes hold this text. */
export const filesHolding = (root: string, text: string) =>
  Object.entries(treeState(root)).flatMap(([path, state]) => (state.includes(text) ? [path] : []));
