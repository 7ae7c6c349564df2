import { join } from "node:path";
import type { Entry } from "../journal/format.ts";
import { entryAt, isSpecial, sameEntry } from "./entry.ts";
import type { Listing } from "./listing.ts";

export interface Difference {
  path: string;
  before: Entry | null;
  after: Entry | null;
}

/** How two trees differ, in an order that can be carried out: removals deepest first, then the rest from the top. */
export function differences(oldRoot: string, old: Listing, newRoot: string, fresh: Listing): Difference[] {
  const entry = (root: string, listing: Listing, path: string): Entry | null => {
    const stats = listing.get(path);
    return stats && !isSpecial(stats) ? entryAt(join(root, path)) : null;
  };
  const removed = [...old.keys()].filter((path) => !fresh.has(path)).reverse();
  return [...removed, ...fresh.keys()]
    .map((path) => ({ path, before: entry(oldRoot, old, path), after: entry(newRoot, fresh, path) }))
    .filter(({ before, after }) => !sameEntry(before, after));
}
