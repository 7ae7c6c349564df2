import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Places } from "@funfa/plan/places";

export const runsFolder = (places: Places): string => join(places.state, "runs");
export const runFolder = (places: Places, run: string): string => join(runsFolder(places), run);
export const journalFile = (places: Places, run: string): string => join(runFolder(places, run), "journal.jsonl");

/** Holds an empty file for each run that is being applied or undone, so that finding a killed one is one listing. */
export const activeFolder = (places: Places): string => join(places.state, "active");

/** Holds an empty file for each run that was applied to this game, so that a plan reads only those journals. */
export const gameFolder = (places: Places, gameId: string): string =>
  join(places.state, "games", Bun.hash.crc32(gameId).toString(16));

export const backupFolder = (store: string): string => join(store, "backup");
export const stagingFolder = (store: string): string => join(store, "staging");

/** The start of the name of a run's folder on another drive. */
export const STORE_PREFIX = ".funfa-";

export function makePrivateFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}
