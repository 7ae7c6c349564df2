import type { UndoOutcome } from "../applier.ts";
import type { Settlement } from "../journal/format.ts";

/** What became of one change. Without `settled` it waits on something passing, and the next undo tries it again. */
export type Reverted = Omit<UndoOutcome, "title"> & { settled?: Settlement };

export const UNDONE: Reverted = { status: "undone", settled: "reverted" };

export const OCCUPIED: Reverted = { status: "undone", settled: "occupied" };

export const leftForGood = (detail: string): Reverted => ({ status: "left", detail, settled: "superseded" });

export const leftForNow = (detail: string): Reverted => ({ status: "left", detail });

export const backupGone = (subject: string): Reverted =>
  leftForGood(`The backup of ${subject} was deleted, so it cannot be put back.`);
