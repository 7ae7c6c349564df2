import { statSync, utimesSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { realPath } from "@funfa/gate/real-path";
import type { FunfaError } from "@funfa/plan/error";
import { isWithin } from "@funfa/plan/places";
import { Effect } from "effect";
import { copyListed, flushListed } from "./disk/copy-tree.ts";
import { differences } from "./disk/differences.ts";
import { statOf } from "./disk/entry.ts";
import { flush } from "./disk/flush.ts";
import { needSpace, refuseForeign } from "./disk/guards.ts";
import { bytesOf, listTree } from "./disk/listing.ts";
import { inSingleCalls } from "./disk/put-entry.ts";
import type { EntryChange, Snapshot } from "./journal/format.ts";
import { backupFolder } from "./journal/layout.ts";
import { isInSaves } from "./saves.ts";
import { attempt, explained, type Workbench } from "./workbench.ts";

/** While the program runs, the snapshot's folder is touched this often. After a kill, that tells when it stopped. */
const HEARTBEAT_MS = 250;

/**
 * Journals how the watched paths differ from their snapshot. After a kill the game may have been played, so its saves
 * and whatever changed after the last heartbeat are not counted as the program's doing.
 */
export function settleSnapshot({ journal, stores }: Workbench, { folder, paths }: Snapshot, killed: boolean): void {
  const until = killed ? statSync(folder).mtimeMs + 2 * HEARTBEAT_MS : Number.POSITIVE_INFINITY;
  const { prefix } = journal.story.game;
  const changes: EntryChange[] = [];
  const backups: string[] = [];
  const backUp = (file: string, modified: number): string => {
    const backup = stores.backUp(file, modified);
    backups.push(backup);
    return basename(backup);
  };
  for (const [position, root] of paths.entries()) {
    const copy = join(folder, "copies", String(position));
    for (const difference of differences(copy, listTree(copy), root, listTree(root))) {
      const path = join(root, difference.path);
      const isSave = prefix !== null && isWithin(path, realPath(prefix)) && isInSaves(relative(realPath(prefix), path));
      if (killed && (isSave || (statOf(path)?.ctimeMs ?? 0) > until)) continue;
      for (const [before, after] of inSingleCalls(difference.before, difference.after)) {
        const change: EntryChange = { type: "entry", path, before, after };
        if (before?.type === "file") change.backup = backUp(join(copy, difference.path), before.modified);
        if (path.endsWith(".reg") && before?.type === "file" && after?.type === "file") {
          change.keys = { format: "registry", written: backUp(path, after.modified) };
        }
        changes.push(change);
      }
    }
  }
  flush([backupFolder(journal.folder), ...backups]);
  journal.write([
    ...changes.map((change) => ({ type: "change" as const, change })),
    { type: "snapshot", snapshot: null },
  ]);
}

const takeSnapshot = Effect.fnUntraced(function* ({ journal, stores, workshop }: Workbench, paths: string[]) {
  workshop.emit({ type: "stage", text: "Backing up what may change" });
  const listed = paths.map((root) => ({ root, listing: listTree(root) }));
  for (const path of paths) {
    refuseForeign(path);
    needSpace(path, 0);
  }
  const folder = stores.staging(join(journal.folder, "snapshot"));
  needSpace(
    folder,
    listed.reduce((bytes, { listing }) => bytes + bytesOf(listing), 0),
  );
  for (const [position, { root, listing }] of listed.entries()) {
    yield* copyListed(root, listing, join(folder, "copies", String(position)));
  }
  flushListed(folder, listTree(folder));
  const snapshot = { folder, paths };
  beat(folder);
  journal.write([{ type: "snapshot", snapshot }]);
  return snapshot;
});

const beat = (folder: string): void => utimesSync(folder, new Date(), new Date());

/** When the program fails or is interrupted, the step's rollback settles the snapshot. */
export const watch = Effect.fnUntraced(function* <A, R>(
  workbench: Workbench,
  paths: string[],
  program: Effect.Effect<A, FunfaError, R>,
): Effect.fn.Return<A, FunfaError, R> {
  const snapshot = yield* explained("back up what may change", takeSnapshot(workbench, paths));
  const heartbeat = Effect.sync(() => beat(snapshot.folder)).pipe(Effect.delay(HEARTBEAT_MS), Effect.forever);
  const result = yield* Effect.raceFirst(program, heartbeat);
  yield* attempt("record what changed", () => settleSnapshot(workbench, snapshot, false));
  return result;
});
