import { join } from "node:path";
import type { Listing } from "./disk/listing.ts";
import { dataOf, gameKeys, readRegistry } from "./formats/registry.ts";
import type { TreeRole } from "./journal/format.ts";
import { isInSaves, isTemporary } from "./saves.ts";

/** What Wine and Proton put in a prefix by themselves. */
const STOCK =
  /^drive_c\/(windows|vrclient|openxr|program files[^/]*\/(common files|internet explorer|windows [^/]+|steam))(\/|$)/i;
/**
 * What a start that saves nothing leaves among the saves. Games for Windows Live save beside `Microsoft/Windows`, and
 * games built on a browser to a database whose files are called `000003.log`.
 */
const LITTER = /^drive_c\/(programdata|users\/[^/]+\/appdata\/[^/]+)\/microsoft\/windows\/|(?<!\/\d{6})\.log$|\.dmp$/i;

export const isStock = (path: string): boolean => !isInSaves(path) && STOCK.test(path);

/** Starting a game writes to its Proton and its prefix. Only what could be the player's counts as a change. */
const COUNTS: Record<TreeRole, (path: string) => boolean> = {
  plain: () => true,
  tool: (path) => !/(^|\/)__pycache__\/|^dist\.lock$/.test(path),
  prefix: (path) => path.startsWith("drive_c/") && !isStock(path) && !isTemporary(path) && !LITTER.test(path),
};

/** A hash of the names, sizes and times of a tree's files. It takes no longer for a gigabyte than to list it. */
export function fingerprint(root: string, role: TreeRole, listing: Listing): string {
  const hasher = new Bun.CryptoHasher("sha256");
  for (const [path, stats] of listing) {
    if (stats.isFile() && COUNTS[role](path)) hasher.update(`${path}\0${stats.size}\0${Math.round(stats.mtimeMs)}\0`);
  }
  if (role === "prefix" && listing.get("user.reg")?.isFile()) {
    const values = gameKeys(readRegistry(join(root, "user.reg"))).flatMap(({ name, values }) =>
      [...values].map(([value, text]) => `${name.toLowerCase()}\0${value}\0${dataOf(value, text)}`),
    );
    hasher.update(values.sort().join("\n"));
  }
  return hasher.digest("hex");
}
