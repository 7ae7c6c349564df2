import { existsSync } from "node:fs";
import { namesIn } from "@funfa/files/paths";
import type { FunfaError } from "@funfa/plan/error";
import type { StepOutcome } from "@funfa/plan/plan";
import { Effect, type Scope } from "effect";
import type { UndoOutcome, Workshop } from "../applier.ts";
import { activeFolder } from "../journal/layout.ts";
import { takeLock } from "../journal/lock.ts";
import { readStories } from "../journal/read.ts";
import { stands, unfinishedAttempt } from "../journal/story.ts";
import { settleSnapshot } from "../snapshot.ts";
import { attempt, explained, inWords, openWorkbench, refuseRunning, type Workbench } from "../workbench.ts";
import { removeVacatedFolders } from "./other-runs.ts";
import { revertAttempt } from "./revert-attempt.ts";

/** Rolls back the step that the journal has begun and not ended, and ends it with `outcome`. */
export const rollBack = Effect.fnUntraced(function* (
  workbench: Workbench,
  outcome: StepOutcome,
  killed: boolean,
): Effect.fn.Return<StepOutcome, FunfaError> {
  const { journal, stores } = workbench;
  const open = unfinishedAttempt(journal.story);
  if (!open) return outcome;
  // What was staged may be what filled the drive.
  if (!open.snapshot) stores.sweep();
  else if (existsSync(open.snapshot.folder)) settleSnapshot(workbench, open.snapshot, killed);
  const { status, detail } = yield* revertAttempt(workbench, open, !killed);
  const rest = status === "undone" ? "" : ` Not all of it could be taken back: ${detail}`;
  const ended = { ...outcome, detail: `${outcome.detail}${rest}` };
  stores.sweep();
  journal.write([{ type: "end", at: Date.now(), outcome: ended }]);
  return ended;
});

/** Takes back every step of the run, last first. */
export const undoAll = Effect.fnUntraced(function* (workbench: Workbench): Effect.fn.Return<UndoOutcome[], FunfaError> {
  const { journal, stores } = workbench;
  const outcomes: UndoOutcome[] = [];
  if (!journal.story.undoing) journal.write([{ type: "undo_begin" }]);
  for (const tried of journal.story.attempts.toReversed()) {
    if (tried.changes.some(stands)) outcomes.push(yield* revertAttempt(workbench, tried, false));
  }
  removeVacatedFolders(workbench);
  stores.sweep();
  journal.write([{ type: "undo_end" }]);
  return outcomes;
});

/** Rolls back a step that was killed, and with `finishUndo` finishes an undo that was. */
const recover = Effect.fnUntraced(function* (workshop: Workshop, run: string, finishUndo: boolean) {
  const workbench = yield* openWorkbench(workshop, run, "recovery");
  const { story } = workbench.journal;
  const notice = (text: string): void =>
    workshop.emit({ type: "notice", text: `Run ${run} (${story.game.name}): ${text}` });
  const open = unfinishedAttempt(story);
  if (open) {
    if (open.snapshot || open.changes.length > 0) refuseRunning(workshop, workbench.game());
    const outcome = { status: "failed", detail: "It was interrupted, and has been rolled back." } as const;
    notice(`${open.step.title}. ${(yield* rollBack(workbench, outcome, true)).detail}`);
  }
  if (story.undoing && finishUndo) {
    const left = (yield* undoAll(workbench)).flatMap(({ detail }) => detail ?? []);
    notice(["Its undo was interrupted, and has been finished.", ...left].join("\n"));
  }
}, Effect.scoped);

/** Takes the lock until the scope ends, and puts right whatever a killed funfa left, for any game. */
export const lockAndRecover = Effect.fnUntraced(function* (
  workshop: Workshop,
  intent: "apply" | "undo",
): Effect.fn.Return<void, FunfaError, Scope.Scope> {
  const { places, emit } = workshop;
  yield* Effect.acquireRelease(
    attempt("take the lock", () => takeLock(places)),
    (release) => Effect.sync(release),
  );
  const warn = (error: FunfaError): void => emit({ type: "notice", text: inWords(error) });
  const stories = yield* attempt("look for interrupted runs", () =>
    readStories(places, namesIn(activeFolder(places)), warn),
  );
  for (const { run, game } of stories) {
    const finishUndo = !(intent === "undo" && run === workshop.run);
    yield* explained(`put right the interrupted run ${run}`, recover(workshop, run, finishUndo)).pipe(
      // Another game's trouble can wait; this game's files must be sound before anything more is done to them.
      Effect.catch((error) => (game.id === workshop.game.id ? Effect.fail(error) : Effect.sync(() => warn(error)))),
    );
  }
});
