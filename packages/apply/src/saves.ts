import { renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { findIgnoringCase } from "@funfa/files/paths";
import type { Game } from "@funfa/plan/game";
import { isWithin } from "@funfa/plan/places";
import { REGISTRY_FILES, SAVE_FOLDERS } from "@funfa/plan/prefix-layout";
import { Effect } from "effect";
import { copyListed, flushListed } from "./disk/copy-tree.ts";
import { setMode } from "./disk/entry.ts";
import { flush } from "./disk/flush.ts";
import { needSpace } from "./disk/guards.ts";
import { bytesOf, type Listing, listTree } from "./disk/listing.ts";
import type { Workbench } from "./workbench.ts";

/** Paths here are relative to a prefix. */
export const isInSaves = (path: string): boolean =>
  SAVE_FOLDERS.some((folder) => isWithin(path.toLowerCase(), folder.toLowerCase()));

export const isTemporary = (path: string): boolean =>
  /^drive_c\/users\/[^/]+\/(appdata\/local\/)?temp(\/|$)/i.test(path);

/** The save folders' contents, and any `others`, as one listing of the prefix. */
export function listSaves(prefix: string, others: readonly string[] = []): Listing {
  const listing: Listing = new Map();
  for (const folder of [...SAVE_FOLDERS, ...others].flatMap((path) => findIgnoringCase(prefix, path) ?? [])) {
    for (const [path, stats] of listTree(join(prefix, folder), (path) => isTemporary(join(folder, path)))) {
      listing.set(join(folder, path), stats);
    }
  }
  return listing;
}

/** Returns the copy's folder; null when the game has no prefix yet. */
export const backUpSaves = Effect.fnUntraced(function* ({ journal, stores, workshop }: Workbench, { prefix }: Game) {
  const listing = prefix ? listSaves(prefix, REGISTRY_FILES) : null;
  if (!prefix || !listing?.size) return null;
  workshop.emit({ type: "stage", text: "Backing up your saves" });
  needSpace(journal.folder, bytesOf(listing));
  const staged = stores.staging(join(journal.folder, "saves"));
  yield* copyListed(prefix, listing, staged);
  const copies = listTree(staged);
  for (const [path, stats] of copies) {
    if (!stats.isSymbolicLink()) setMode(join(staged, path), stats.isDirectory() ? 0o700 : 0o600);
  }
  flushListed(staged, copies);
  const backup = stores.backupPath("saves");
  renameSync(staged, backup);
  flush([dirname(backup)]);
  return backup;
});
