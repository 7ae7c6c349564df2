import type { AgentSession } from "@funfa/agent/agent";
import type { Applier } from "@funfa/apply/applier";
import { openApplier } from "@funfa/apply/open";
import type { Gate } from "@funfa/gate/gate";
import type { Dossier } from "@funfa/plan/dossier";
import type { FunfaError } from "@funfa/plan/error";
import type { Plan, StepOutcome, TrackedStep } from "@funfa/plan/plan";
import { resolveTool } from "@funfa/plan/resolve-tool";
import type { Step } from "@funfa/plan/step";
import { Effect, type Scope } from "effect";
import type { Session } from "./session.ts";
import { workshopFor } from "./workshop.ts";

export interface Job {
  run: string;
  dossier: Dossier;
  gate: Gate;
  plan: Plan;
  /** The steps of `plan` to apply now: those of one fix that are not yet done. */
  due: Step[];
  /** The session that wrote the plan, which gets one try at repairing it. */
  repairer?: AgentSession | null;
}

/** Choosing a Proton makes no sense once its download was turned down. */
function lacksItsTool(step: Step, { setup }: Dossier, outcomes: Map<Step, StepOutcome>): StepOutcome | null {
  if (step.kind !== "set_proton" || resolveTool(step.tool, setup?.tools ?? [])) return null;
  const [, missed] =
    [...outcomes].find(([other, { status }]) => other.kind === "install_tool" && status !== "applied") ?? [];
  return missed ? { status: missed.status, detail: `${step.tool} was not installed.` } : null;
}

const repair = Effect.fnUntraced(function* (
  session: Session,
  repairer: AgentSession,
  applier: Applier,
  failure: { step: Step; outcome: StepOutcome },
  outcomes: Map<Step, StepOutcome>,
) {
  session.events.emit({ type: "stage", text: "Asking the model to repair the step that failed" });
  return yield* repairer
    .repair(failure, (step) =>
      applier.apply(step).pipe(Effect.tap((outcome) => Effect.succeed(outcomes.set(step, outcome)))),
    )
    .pipe(
      Effect.catch((error) => {
        session.notice(`The model could not repair it. ${error.message}`);
        return Effect.succeed(false);
      }),
    );
});

/** Applies the due steps in order, stopping at a failure that is not repaired. Returns every step, repairs last. */
export const carryOut = Effect.fnUntraced(function* (
  session: Session,
  { run, dossier, gate, plan, due, repairer }: Job,
): Effect.fn.Return<TrackedStep[], FunfaError, Scope.Scope> {
  const applier = yield* openApplier(workshopFor(session, run, dossier.game, gate), plan);
  const outcomes = new Map<Step, StepOutcome>();
  let helper = repairer;
  for (const step of due) {
    const outcome = lacksItsTool(step, dossier, outcomes) ?? (yield* applier.apply(step, plan.steps.indexOf(step)));
    outcomes.set(step, outcome);
    if (outcome.status !== "failed") continue;
    if (!(helper && (yield* repair(session, helper, applier, { step, outcome }, outcomes)))) break;
    helper = null;
    outcomes.set(step, { ...outcome, repaired: true });
  }
  return [...new Set([...plan.steps, ...outcomes.keys()])].map((step) => ({
    ...step,
    ...(outcomes.get(step) ?? { status: "proposed" }),
  }));
}, Effect.scoped);
