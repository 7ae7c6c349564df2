import type { UndoOutcome } from "../applier.ts";

/** What became of one change. `lasting`: it was left because of what the player has done, so waiting will not help. */
export type Reverted = Omit<UndoOutcome, "title"> & { lasting?: boolean };

export const UNDONE: Reverted = { status: "undone" };

export const leftForGood = (detail: string): Reverted => ({ status: "left", detail, lasting: true });

export const leftForNow = (detail: string): Reverted => ({ status: "left", detail });

export const backupGone = (subject: string): Reverted =>
  leftForGood(`The backup of ${subject} was deleted, so it cannot be put back.`);
