import { readdirSync, type Stats } from "node:fs";
import { join } from "node:path";
import { statOf } from "./entry.ts";

/** A tree's paths, relative to its root, which is "". A folder comes before what it holds. */
export type Listing = Map<string, Stats>;

/** Follows no link. What `skip` matches is left out with everything under it. */
export function listTree(root: string, skip?: (path: string, stats: Stats) => boolean): Listing {
  const listing: Listing = new Map();
  const visit = (path: string): void => {
    const stats = statOf(join(root, path));
    if (!stats || skip?.(path, stats)) return;
    listing.set(path, stats);
    if (!stats.isDirectory()) return;
    for (const name of readdirSync(join(root, path)).sort()) visit(path ? `${path}/${name}` : name);
  };
  visit("");
  return listing;
}

export function bytesOf(listing: Listing): number {
  let bytes = 0;
  for (const stats of listing.values()) if (stats.isFile()) bytes += stats.size;
  return bytes;
}
