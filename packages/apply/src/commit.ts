import { renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { explain, FunfaError } from "@funfa/plan/error";
import { MB } from "@funfa/plan/units";
import { flushListed } from "./disk/copy-tree.ts";
import { entryAt, inodeAt, modeOf, sameEntry, setMode, statOf } from "./disk/entry.ts";
import { canExchangeIn, exchange } from "./disk/exchange.ts";
import { flush } from "./disk/flush.ts";
import { needSpace, refuseForeign } from "./disk/guards.ts";
import { listTree } from "./disk/listing.ts";
import { inSingleCalls, putEntry } from "./disk/put-entry.ts";
import type { Move } from "./executor.ts";
import { fileView } from "./file-view.ts";
import { fingerprint } from "./fingerprint.ts";
import type { EntryChange, TreeRole } from "./journal/format.ts";
import { backupFolder } from "./journal/layout.ts";
import type { Workbench } from "./workbench.ts";

/** A larger file is moved to the backups on its own drive, rather than copied to funfa's state. */
export const MOST_COPIED_BYTES = 64 * MB;
const MOST_DIFFS = 50;

type Pending = { change: EntryChange; staged: string | null };

function missingFolders(path: string, coming: Set<string>): Pending[] {
  const parent = dirname(path);
  if (coming.has(parent) || statOf(parent)) return [];
  coming.add(parent);
  const after = { type: "folder", mode: 0o777 & ~process.umask() } as const;
  return [
    ...missingFolders(parent, coming),
    { change: { type: "entry", path: parent, before: null, after }, staged: null },
  ];
}

function prepare(workbench: Workbench, moves: Move[], together: boolean | undefined): Pending[] {
  const { journal, stores, workshop } = workbench;
  const pending: Pending[] = [];
  const coming = new Set<string>();
  for (const [position, { path, staged, mode, keys, describesPrefix, view }] of moves.entries()) {
    refuseForeign(path);
    const old = statOf(path);
    const fresh = staged === null ? undefined : statOf(staged);
    const wantedMode = mode ?? (old?.isFile() && fresh?.isFile() ? modeOf(old) : undefined);
    if (staged !== null && wantedMode !== undefined) setMode(staged, wantedMode);
    if (old?.isFile() && old.size > MOST_COPIED_BYTES) swapTree(workbench, null, path, "plain");

    const present = entryAt(path);
    const wanted = staged === null ? null : entryAt(staged);
    if (staged !== null && wanted === null) throw new FunfaError("failed", `Nothing was prepared for ${path}.`);
    if (sameEntry(present, wanted) && !describesPrefix) continue;
    if (wanted) pending.push(...missingFolders(path, coming));
    if (wanted?.type === "folder") coming.add(path);

    for (const [before, after] of inSingleCalls(present, wanted)) {
      const change: EntryChange = { type: "entry", path, before, after, together, describesPrefix, view };
      if (keys !== "registry") change.keys = keys;
      else if (staged) change.keys = { format: keys, written: basename(stores.backUp(staged, Date.now())) };
      if (before?.type === "file") {
        needSpace(journal.folder, old?.size ?? 0);
        change.backup = basename(stores.backUp(path, before.modified));
      }
      if (after?.type === "file" && staged !== null && position < MOST_DIFFS) {
        change.view ??= fileView(workshop.game, path, before?.type === "file" ? path : null, staged);
      }
      pending.push({ change, staged });
    }
  }
  return pending;
}

/** Backs up, journals, and only then changes the paths. */
export function commitMoves(workbench: Workbench, moves: Move[], together?: boolean): void {
  const { journal } = workbench;
  const pending = prepare(workbench, moves, together);
  const backups = backupFolder(journal.folder);
  const copies = pending
    .flatMap(({ change: { backup, keys } }) => [backup, keys?.format === "registry" ? keys.written : undefined])
    .flatMap((name) => (name ? [join(backups, name)] : []));
  if (copies.length > 0) flush([backups, ...copies]);
  flush(pending.flatMap(({ change, staged }) => (staged && change.after?.type === "file" ? [staged] : [])));
  journal.write(pending.map(({ change }) => ({ type: "change", change })));

  for (const { change, staged } of pending) {
    try {
      putEntry(change.path, change.before, change.after, staged);
    } catch (cause) {
      throw explain(cause, `change ${change.path}`);
    }
  }
  flush(pending.map(({ change }) => dirname(change.path)));
}

/** Renames `staged` to `path`, after moving what stood there to the backups. Returns where that went. */
export function swapTree(
  { journal, stores }: Workbench,
  staged: string | null,
  path: string,
  role: TreeRole,
): string | null {
  refuseForeign(path);
  const kept = statOf(path) ? stores.keptPath(path) : null;
  let placed: string | null = null;
  if (staged !== null) {
    const listing = listTree(staged);
    flushListed(staged, listing);
    placed = fingerprint(staged, role, listing);
  }
  // A game started between two renames would find no prefix, and Steam Cloud could take that for deleted saves.
  const inOneCall = kept !== null && staged !== null && canExchangeIn(stores.staging(path));
  const oldInode = inOneCall ? inodeAt(path) : undefined;
  journal.write([{ type: "change", change: { type: "tree", path, role, kept, placed, oldInode } }]);
  if (inOneCall) {
    renameSync(staged, kept);
    if (!exchange(path, kept)) throw new FunfaError("file", `Could not replace ${path}: check who owns its folder.`);
  } else {
    if (kept !== null) renameSync(path, kept);
    if (staged !== null) renameSync(staged, path);
  }
  flush([dirname(path), ...(kept === null ? [] : [dirname(kept)])]);
  if (Boolean(statOf(path)) !== (staged !== null))
    throw new FunfaError("file", `${path} did not read back as it was left.`);
  return kept;
}

/** Makes the folders above `path`, so that undo removes them. */
export function makeParents({ journal }: Workbench, path: string): void {
  const pending = missingFolders(path, new Set());
  if (pending.length > 0) journal.write(pending.map(({ change }) => ({ type: "change", change })));
  for (const { change } of pending) putEntry(change.path, null, change.after, null);
}
