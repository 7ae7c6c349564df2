import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { namesIn } from "@funfa/files/paths";
import type { PastFix } from "@funfa/plan/dossier";
import { explain, FunfaError } from "@funfa/plan/error";
import type { Game } from "@funfa/plan/game";
import type { Places } from "@funfa/plan/places";
import type { Plan } from "@funfa/plan/plan";
import type { RunRecord } from "@funfa/plan/run-record";
import { refuseForeignHome } from "./disk/guards.ts";
import { removeTree } from "./disk/remove-tree.ts";
import { JOURNAL_VERSION, type Line } from "./journal/format.ts";
import { openJournal } from "./journal/journal.ts";
import {
  activeFolder,
  backupFolder,
  gameFolder,
  journalFile,
  makePrivateFolder,
  runFolder,
  runsFolder,
} from "./journal/layout.ts";
import { isLocked, takeLock } from "./journal/lock.ts";
import { readJournal, readStories, readStory } from "./journal/read.ts";
import { toPastFix, toRecord } from "./journal/record.ts";
import { isUnfinished, type Story } from "./journal/story.ts";

/** Such as 20270102-161132-9f3a, in UTC. */
export function newRunId(): string {
  const time = new Date().toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
  return `${time}-${randomBytes(2).toString("hex")}`;
}

/** Records a plan. A revised one replaces it until a step has been tried. */
export function recordRun(places: Places, run: string, game: Game, plan: Plan): void {
  refuseForeignHome(places);
  if (readJournal(places, run)?.story.attempts.length) return;
  const line: Line = { type: "run", version: JOURNAL_VERSION, run, at: Date.now(), game, plan };
  try {
    makePrivateFolder(runFolder(places, run));
    writeFileSync(journalFile(places, run), `${JSON.stringify(line)}\n`, { mode: 0o600 });
  } catch (cause) {
    throw explain(cause, `record this run in ${places.state}`);
  }
}

/** A run that is unfinished while the lock is held is at work, not interrupted. */
const wasKilled = (places: Places, story: Story): boolean => isUnfinished(story) && !isLocked(places);

/** Newest first, by when each last applied a step. `skipped` hears of a journal that cannot be read. */
export function listRuns(places: Places, skipped?: (error: FunfaError) => void): RunRecord[] {
  const lastUsed = (story: Story): number =>
    story.attempts.findLast((tried) => tried.endedAt)?.endedAt ?? story.startedAt;
  return readStories(places, namesIn(runsFolder(places)), skipped)
    .sort((first, second) => lastUsed(second) - lastUsed(first))
    .map((story) => toRecord(places, story, wasKilled(places, story)));
}

/** Throws a usage error when there is no such run. */
export function readRun(places: Places, run: string): RunRecord {
  const story = readStory(places, run);
  return toRecord(places, story, wasKilled(places, story));
}

/** The runs that were applied to a game, or tried. */
export const storiesOf = (places: Places, gameId: string): Story[] =>
  readStories(places, namesIn(gameFolder(places, gameId))).filter((story) => story.game.id === gameId);

/** Oldest first. */
export const pastFixes = (places: Places, gameId: string): PastFix[] =>
  storiesOf(places, gameId)
    .flatMap((story) => toPastFix(story) ?? [])
    .sort((first, second) => first.appliedAt - second.appliedAt);

export const interruptedRuns = (places: Places): string[] =>
  readStories(places, namesIn(activeFolder(places)))
    .filter((story) => wasKilled(places, story))
    .map((story) => story.run);

/** Deletes a run's backups. The files that it replaced cannot be brought back afterwards. */
export function pruneBackups(places: Places, run: string): void {
  const release = takeLock(places);
  try {
    if (isUnfinished(readStory(places, run))) {
      throw new FunfaError("busy", `Run ${run} was interrupted, and its backups are needed to put things right.`, {
        next: `First run: funfa undo ${run}`,
      });
    }
    const journal = openJournal(places, run);
    try {
      // The note comes last, as a full drive is the usual reason to prune.
      for (const store of journal.story.stores) removeTree(store);
      removeTree(backupFolder(journal.folder));
      journal.write([{ type: "pruned" }]);
    } finally {
      journal.close();
    }
  } catch (cause) {
    throw explain(cause, `delete the backups of run ${run}`);
  } finally {
    release();
  }
}
