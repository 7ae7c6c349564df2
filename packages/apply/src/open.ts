import type { FunfaError } from "@funfa/plan/error";
import type { Game } from "@funfa/plan/game";
import type { Plan, StepOutcome } from "@funfa/plan/plan";
import type { Step } from "@funfa/plan/step";
import { switchesBuild } from "@funfa/plan/validate";
import { Effect, type Scope } from "effect";
import type { Applier, Workshop } from "./applier.ts";
import { openChanges } from "./changes.ts";
import { executorOf } from "./executors.ts";
import { readJournal } from "./journal/read.ts";
import { viewOf } from "./journal/record.ts";
import { type Story, stands, wasUndone } from "./journal/story.ts";
import { recordRun } from "./runs.ts";
import { lockAndRecover, rollBack } from "./undoing/recovery.ts";
import { attempt, explained, inWords, openWorkbench, type Workbench } from "./workbench.ts";

const execute = Effect.fnUntraced(function* (workbench: Workbench, game: Game, step: Step) {
  const { workshop, journal, stores } = workbench;
  const executor = yield* Effect.promise(() => executorOf(step.kind));
  const changes = openChanges(workbench, game);
  const done = yield* Effect.scoped(executor(step, { ...workshop, game }, changes));
  const outcome = done.status === "for_you" && changes.placed().length > 0 ? { ...done, partlyDone: true } : done;
  stores.sweep();
  journal.write([{ type: "end", at: Date.now(), outcome }]);
  return outcome;
});

/** Lines added and removed by the last step. A setting counts as one line. */
function diffSize({ attempts }: Story): { linesAdded: number; linesRemoved: number } {
  const size = { linesAdded: 0, linesRemoved: 0 };
  for (const { change } of attempts.at(-1)?.changes.filter(stands) ?? []) {
    const { diff = "", before, after } = viewOf(change);
    const lines = change.type === "setting" ? [before && "-", after && "+"] : diff.split("\n");
    size.linesAdded += lines.filter((line) => line?.startsWith("+")).length;
    size.linesRemoved += lines.filter((line) => line?.startsWith("-")).length;
  }
  return size;
}

const apply = Effect.fnUntraced(function* (
  workbench: Workbench,
  step: Step,
  index: number,
): Effect.fn.Return<StepOutcome, FunfaError> {
  const { workshop, journal } = workbench;
  const earlier = journal.story.attempts.findLast((tried) => tried.index === index);
  if (earlier?.outcome?.status === "applied" && !wasUndone(earlier) && earlier.step.kind === step.kind) {
    return earlier.outcome;
  }
  const game = workbench.game();
  const switches = step.kind === "set_proton" && switchesBuild(step, game, workshop.launchers.setup(game));
  const decision = yield* workshop.gate.permitStep({ step, switchesBuild: switches });
  if (!decision.allowed) {
    const outcome = { status: decision.declined ? "declined" : "denied", detail: decision.reason } as const;
    journal.write([
      { type: "begin", index, step },
      { type: "end", at: Date.now(), outcome },
    ]);
    workshop.emit({ type: "step_finished", step, outcome, linesAdded: 0, linesRemoved: 0 });
    return outcome;
  }

  const stopped = { status: "failed", detail: "It was stopped, and has been rolled back." } as const;
  const run = Effect.suspend(() => {
    journal.write([{ type: "begin", index, step, by: decision.by }]);
    workshop.emit({ type: "step_started", step });
    return execute(workbench, game, step);
  });
  const outcome: StepOutcome = yield* explained("finish this step", run).pipe(
    // A rollback that cannot be done now leaves the step open, for the next run to find.
    Effect.onInterrupt(() => Effect.exit(rollBack(workbench, stopped, false))),
    Effect.catch((error) => {
      const failure = { status: error.code === "refused" ? "denied" : "failed", detail: inWords(error) } as const;
      return Effect.uninterruptible(rollBack(workbench, failure, false));
    }),
  );
  workshop.emit({ type: "step_finished", step, outcome, ...diffSize(journal.story) });
  return outcome;
});

/** Holds the lock until the scope ends. The run's journal is reopened if it has one. */
export const openApplier = Effect.fnUntraced(function* (
  workshop: Workshop,
  plan: Plan,
): Effect.fn.Return<Applier, FunfaError, Scope.Scope> {
  const { places, run, game } = workshop;
  const recorded = yield* attempt(`read run ${run}`, () => readJournal(places, run));
  yield* lockAndRecover(workshop, "apply");
  if (!recorded) yield* attempt("record the run", () => recordRun(places, run, game, plan));
  const workbench = yield* openWorkbench(workshop, run, "asked");
  const { story } = workbench.journal;
  const nextIndex = (): number =>
    Math.max(plan.steps.length, story.plan.steps.length, ...story.attempts.map(({ index }) => index + 1));
  const indexes = new Map<Step, number>();
  return {
    markRepaired: (step) =>
      attempt("record the repair", () => {
        const index = indexes.get(step);
        if (index !== undefined) workbench.journal.write([{ type: "repaired", index }]);
      }),
    apply: (step, index) =>
      explained(
        "apply the step",
        Effect.suspend(() => {
          const place = index ?? nextIndex();
          indexes.set(step, place);
          return apply(workbench, step, place);
        }),
      ),
  };
});
