import { rmdirSync } from "node:fs";
import { namesIn } from "@funfa/files/paths";
import { once } from "@funfa/plan/once";
import { isWithin } from "@funfa/plan/places";
import { statOf } from "../disk/entry.ts";
import type { Change } from "../journal/format.ts";
import { subjectOf } from "../journal/record.ts";
import type { Attempt, Story } from "../journal/story.ts";
import { storiesOf } from "../runs.ts";
import type { Workbench } from "../workbench.ts";
import { leftForNow, type Reverted } from "./reverted.ts";

// Runs on one game can be undone in any order, and must still leave it as it was.

const otherStories = ({ workshop, journal: { story } }: Workbench): Story[] =>
  storiesOf(workshop.places, story.game.id).filter(({ run }) => run !== story.run);

export const targetOf = (change: Change): string => (change.type === "setting" ? change.name : change.path);

/**
 * Tells a change of `attempt` to wait while a later run, not yet taken back, has changed the same thing. For a tree
 * that includes whatever is in it.
 */
export function waitForLaterRuns(workbench: Workbench, attempt: Attempt): (change: Change) => Reverted | null {
  const since = attempt.endedAt ?? Number.POSITIVE_INFINITY;
  const runsByTarget = once(() => {
    const runs = new Map<string, string>();
    for (const { run, attempts } of otherStories(workbench)) {
      for (const { changes } of attempts.filter(({ endedAt = 0 }) => endedAt > since)) {
        for (const { change, settled } of changes) if (!settled) runs.set(targetOf(change), run);
      }
    }
    return runs;
  });
  return (change) => {
    const runs = runsByTarget();
    const target = change.type === "tree" ? runs.keys().find((path) => isWithin(path, change.path)) : targetOf(change);
    const run = target && runs.get(target);
    return run
      ? leftForNow(`Run ${run} has changed ${subjectOf(change)} since. Undo that run first, then this one.`)
      : null;
  };
}

/** Removes the folders that another run made and had to leave, if this run's files were all that they held. */
export function removeVacatedFolders(workbench: Workbench): void {
  const removed = workbench.journal.story.changes.flatMap(({ change, settled }) =>
    settled && change.type === "entry" && !change.before ? [change.path] : [],
  );
  const folders = otherStories(workbench)
    .flatMap(({ changes }) => changes)
    .flatMap(({ change, settled }) => (settled === "occupied" ? [targetOf(change)] : []))
    .filter((folder) => removed.some((path) => isWithin(path, folder)));
  for (const folder of folders.sort().reverse()) {
    if (statOf(folder)?.isDirectory() && namesIn(folder).length === 0) rmdirSync(folder);
  }
}
