import type { FunfaError } from "@funfa/plan/error";
import { Effect } from "effect";
import type { UndoOutcome, Workshop } from "./applier.ts";
import type { Change } from "./journal/format.ts";
import { readStory } from "./journal/read.ts";
import { isBookkeeping, subjectOf } from "./journal/record.ts";
import { type Story, stands } from "./journal/story.ts";
import { lockAndRecover, undoAll } from "./undoing/recovery.ts";
import { attempt, explained, openWorkbench } from "./workbench.ts";

const MOST_LISTED = 5;

function intention(change: Change): string {
  if (change.type === "setting") return `Sets ${subjectOf(change)} back to: ${change.before.value || "not set"}`;
  if (change.type === "entry" && !change.before && change.after?.type === "folder") {
    return `Removes the folder ${change.path}, if it is empty`;
  }
  const existed = change.type === "tree" ? change.kept : change.before;
  return existed ? `Puts back ${subjectOf(change)}` : `Moves ${subjectOf(change)} to the backups`;
}

function proposals({ attempts }: Story): UndoOutcome[] {
  return attempts.toReversed().flatMap(({ step, changes, outcome }) => {
    const lines = changes.filter(stands).flatMap(({ change }) => (isBookkeeping(change) ? [] : intention(change)));
    if (lines.length === 0 && outcome) return [];
    const more = lines.length > MOST_LISTED ? [`And ${lines.length - MOST_LISTED} more.`] : [];
    const detail = [...(outcome ? [] : ["Clears up after an interruption."]), ...lines.slice(0, MOST_LISTED), ...more];
    return [{ title: step.title, status: "proposed", detail: detail.join("\n") }];
  });
}

const undo = Effect.fnUntraced(function* (workshop: Workshop, story: Story) {
  yield* lockAndRecover(workshop, "undo");
  const workbench = yield* openWorkbench(workshop, workshop.run, "asked");
  const killed = workbench.journal.story.attempts[story.attempts.findIndex(({ outcome }) => !outcome)];
  const rolledBack =
    killed && !killed.changes.some(stands) ? [{ title: killed.step.title, status: "undone" as const }] : [];
  return [...rolledBack, ...(yield* undoAll(workbench))];
}, Effect.scoped);

/** Takes back `workshop.run`, with one outcome for each step of which something still stood, last step first. */
export const undoRun = Effect.fnUntraced(function* (
  workshop: Workshop,
  { dryRun }: { dryRun: boolean },
): Effect.fn.Return<UndoOutcome[], FunfaError> {
  const story = yield* attempt(`read run ${workshop.run}`, () => readStory(workshop.places, workshop.run));
  return dryRun ? proposals(story) : yield* explained(`undo run ${workshop.run}`, undo(workshop, story));
});

/** Puts right whatever a killed funfa left, as applying would before its first step. */
export const recoverRuns = (workshop: Workshop): Effect.Effect<void, FunfaError> =>
  Effect.scoped(lockAndRecover(workshop, "apply"));
