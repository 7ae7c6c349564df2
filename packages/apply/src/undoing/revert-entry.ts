import { existsSync, readFileSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { namesIn } from "@funfa/files/paths";
import { realPath } from "@funfa/gate/real-path";
import { FunfaError } from "@funfa/plan/error";
import { MOST_COPIED_BYTES } from "../commit.ts";
import {
  copyFile,
  entryAt,
  hashFile,
  isSpecial,
  modeIn,
  sameContent,
  sameEntry,
  setMode,
  statOf,
} from "../disk/entry.ts";
import { flush } from "../disk/flush.ts";
import { sameDrive } from "../disk/guards.ts";
import { putEntry } from "../disk/put-entry.ts";
import { iniValues, restoreIniValues } from "../formats/ini.ts";
import { parseRegistry, readRegistry, revertRegistry, writeRegistry } from "../formats/registry.ts";
import type { Entry, EntryChange, Keys } from "../journal/format.ts";
import { backupFolder } from "../journal/layout.ts";
import { subjectOf } from "../journal/record.ts";
import type { Workbench } from "../workbench.ts";
import { backupGone, leftForGood, OCCUPIED, type Reverted, UNDONE } from "./reverted.ts";

const backupOf = ({ journal }: Workbench, name: string | undefined): string | null => {
  const path = name && join(backupFolder(journal.folder), name);
  return path && existsSync(path) ? path : null;
};

/** Whether the path holds neither what funfa found nor what it wrote. */
export function hasChangedSince({ path, before, after }: EntryChange): boolean {
  const stats = statOf(path);
  if (realPath(dirname(path)) !== dirname(path) || (stats && isSpecial(stats))) return true;
  const present = entryAt(path);
  return !sameContent(present, before) && !sameContent(present, after);
}

/** A mode that the player has set since is kept. */
const modeToRestore = ({ before, after }: EntryChange, present: Entry | null): number | null =>
  modeIn(present) === modeIn(after) ? modeIn(before) : (modeIn(present) ?? modeIn(before));

/** Puts `staged` at the path, or nothing, after keeping the file that is there. */
function replace(
  { journal, stores }: Workbench,
  path: string,
  present: Entry | null,
  wanted: Entry | null,
  staged: string | null,
) {
  const removed = present?.type === "file" && wanted === null ? statOf(path) : undefined;
  if (removed && removed.size > MOST_COPIED_BYTES) {
    renameSync(path, stores.keptPath(path));
  } else if (removed?.nlink === 1 && sameDrive(journal.folder, dirname(path))) {
    // Unlike a copy, a rename needs no sync of its own, which tells with a mod's thousands of files.
    const backup = stores.backupPath(path);
    renameSync(path, backup);
    setMode(backup, 0o600);
  } else {
    flush([...(present?.type === "file" ? [stores.backUp(path, present.modified)] : []), ...(staged ? [staged] : [])]);
    putEntry(path, present, wanted, staged);
  }
}

function restore(workbench: Workbench, change: EntryChange, present: Entry | null): Reverted {
  const { path, before } = change;
  if (before?.type !== "folder" && present?.type === "folder" && namesIn(path).length > 0) {
    return before ? leftForGood(`${path} has been filled since, so it was left as it is.`) : OCCUPIED;
  }
  if (before && !existsSync(dirname(path))) return leftForGood(`The folder that held ${path} is gone.`);
  let staged: string | null = null;
  if (before && before.type !== "folder") staged = join(workbench.stores.staging(path), "file");
  if (staged && before?.type === "link") symlinkSync(before.target, staged);
  if (staged && before?.type === "file") {
    const backup = backupOf(workbench, change.backup);
    if (!backup) return backupGone(path);
    copyFile(backup, staged, { mode: modeToRestore(change, present) ?? before.mode, modified: before.modified });
    if (hashFile(staged) !== before.sha256) throw new FunfaError("file", `The backup ${backup} is damaged.`);
  }
  replace(workbench, path, present, before, staged);
  return UNDONE;
}

/** The file's bytes with funfa's keys as they were; null without the backups that this needs. */
function withoutKeys(workbench: Workbench, change: EntryChange, keys: Keys, bytes: Uint8Array) {
  if (keys.format === "ini") {
    const values = iniValues(bytes, keys.section, keys.key);
    const isOurs = values.every((value) => value === keys.after);
    return isOurs
      ? { bytes: restoreIniValues(bytes, keys.section, keys.key, keys.before), changedSince: 0 }
      : { bytes, changedSince: Bun.deepEquals(values, keys.before) ? 0 : 1 };
  }
  const [before, after] = [change.backup, keys.written].map((name) => backupOf(workbench, name));
  if (!before || !after) return null;
  const registry = parseRegistry(bytes, change.path);
  const changedSince = revertRegistry(registry, readRegistry(before), readRegistry(after));
  return { bytes: writeRegistry(registry), changedSince };
}

function revertKeys(workbench: Workbench, change: EntryChange, keys: Keys): Reverted {
  const { path } = change;
  const present = entryAt(path);
  const bytes = readFileSync(path);
  const result = withoutKeys(workbench, change, keys, bytes);
  if (!result) return backupGone(path);
  const staged = join(workbench.stores.staging(path), "file");
  writeFileSync(staged, result.bytes);
  // A file that funfa created read-only must be the game's to write again.
  setMode(staged, modeToRestore(change, present) ?? (modeIn(present) ?? 0) | 0o200);
  const wanted = entryAt(staged);
  if (!sameEntry(present, wanted)) replace(workbench, path, present, wanted, staged);
  if (result.changedSince === 0) return UNDONE;
  return leftForGood(`A value in ${subjectOf(change)} has been changed since, so it was left as it is.`);
}

export function revertEntry(workbench: Workbench, change: EntryChange): Reverted {
  const { path, before, keys } = change;
  if (hasChangedSince(change)) {
    const isPlainFile = statOf(path)?.isFile() && realPath(path) === path;
    if (change.describesPrefix && isPlainFile) return restore(workbench, change, entryAt(path));
    if (keys && isPlainFile) return revertKeys(workbench, change, keys);
    const backup = backupOf(workbench, change.backup);
    const earlier = backup ? ` Its earlier version is at ${backup}` : "";
    return leftForGood(`${path} has changed since, so it was left as it is.${earlier}`);
  }
  const present = entryAt(path);
  if (!sameContent(present, before)) return restore(workbench, change, present);
  const mode = modeToRestore(change, present);
  if (mode === null || mode === modeIn(present)) return UNDONE;
  // A file is replaced even for its mode, which a hard link elsewhere shares.
  if (present?.type === "file") return restore(workbench, change, present);
  setMode(path, mode);
  return UNDONE;
}
