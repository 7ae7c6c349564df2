import { mkdirSync, readlinkSync, type Stats, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { Effect } from "effect";
import { copyFile, isSpecial, modeOf, setMode } from "./entry.ts";
import { flush } from "./flush.ts";
import type { Listing } from "./listing.ts";

/** Copies what was listed under `from`, links as links, leaving out special files. Ctrl-C is heard between files. */
export const copyListed = Effect.fnUntraced(function* (from: string, listing: Listing, to: string) {
  const folders: [string, Stats][] = [];
  for (const [path, stats] of listing) {
    const [source, copy] = [join(from, path), join(to, path)];
    if (!listing.has(dirname(path))) mkdirSync(dirname(copy), { recursive: true });
    if (stats.isDirectory()) {
      mkdirSync(copy, { recursive: true });
      folders.push([copy, stats]);
    } else if (stats.isSymbolicLink()) symlinkSync(readlinkSync(source), copy);
    else if (!isSpecial(stats)) {
      copyFile(source, copy, { mode: modeOf(stats), modified: stats.mtimeMs });
      yield* Effect.yieldNow;
    }
  }
  // Last, since a folder's own mode may forbid filling it.
  for (const [folder, stats] of folders.reverse()) setMode(folder, modeOf(stats));
});

export function flushListed(root: string, listing: Listing): void {
  flush([...listing.keys()].map((path) => join(root, path)));
}
