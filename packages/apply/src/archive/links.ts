import { readlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { statOf } from "../disk/entry.ts";
import { unsafeEntry } from "./unpack.ts";

/** Names walked for one link, through every link on its way. */
const MOST_STEPS = 1000;

/**
 * Throws unless each link stays under `root` at every step, so that it still does once the tree is renamed. It asks
 * the disk, which may ignore letter case.
 */
export function checkLinks(root: string, links: readonly string[]): void {
  const targets = new Map<string, string | null>();
  const targetOf = (path: string): string | null => {
    const real = join(root, path);
    if (!targets.has(path)) targets.set(path, statOf(real)?.isSymbolicLink() ? readlinkSync(real) : null);
    return targets.get(path) ?? null;
  };
  for (const link of links.map((path) => relative(root, path))) {
    const [reached, ahead] = [[] as string[], link.split("/").reverse()];
    for (let steps = 0, name = ahead.pop(); name !== undefined; name = ahead.pop()) {
      if (++steps > MOST_STEPS) throw unsafeEntry(link, "is a link that goes round in a circle");
      if (name === "" || name === ".") continue;
      const target = name === ".." ? null : targetOf([...reached, name].join("/"));
      if (target?.startsWith("/") || (name === ".." && reached.length === 0)) {
        throw unsafeEntry(link, "is a link that leads outside it");
      }
      if (target !== null) ahead.push(...target.split("/").reverse());
      else if (name === "..") reached.pop();
      else reached.push(name);
    }
  }
}
