import type { AgentSession } from "@funfa/agent/agent";
import { openApplier } from "@funfa/apply/open";
import type { Gate } from "@funfa/gate/gate";
import type { Dossier } from "@funfa/plan/dossier";
import type { FunfaError } from "@funfa/plan/error";
import type { Plan, StepOutcome, TrackedStep } from "@funfa/plan/plan";
import { resolveTool } from "@funfa/plan/resolve-tool";
import type { Step, StepKind } from "@funfa/plan/step";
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

/** A command can do these steps' work. Any other is mended only when a second try at it succeeds. */
const REPLACEABLE: StepKind[] = ["edit", "set_ini", "apply_command"];

/** Applies the due steps in order, stopping at a failure that is not repaired. Returns every step, repairs last. */
export const carryOut = Effect.fnUntraced(function* (
  session: Session,
  { run, dossier, gate, plan, due, repairer }: Job,
): Effect.fn.Return<TrackedStep[], FunfaError, Scope.Scope> {
  const applier = yield* openApplier(workshopFor(session, run, dossier.game, gate), plan);
  const outcomes = new Map<Step, StepOutcome>();
  const apply = (step: Step) => {
    const index = plan.steps.indexOf(step);
    return Effect.tap(applier.apply(step, index < 0 ? undefined : index), (outcome) =>
      Effect.succeed(outcomes.set(step, outcome)),
    );
  };

  /** Whether the plan may go on. */
  const repair = Effect.fnUntraced(function* (helper: AgentSession, step: Step, outcome: StepOutcome) {
    session.events.emit({ type: "stage", text: "Asking the model to repair the step that failed" });
    const willRetry = !REPLACEABLE.includes(step.kind);
    const reported = yield* Effect.catch(helper.repair({ step, outcome, willRetry }, apply), (error) => {
      session.notice(`The model could not repair it. ${error.message}`);
      return Effect.succeed(false);
    });
    if (!reported || (willRetry && (yield* apply(step)).status === "failed")) return false;
    // The model's own failed tries are made up for too.
    for (const [each, result] of outcomes) {
      if (result.status !== "failed") continue;
      yield* applier.markRepaired(each);
      outcomes.set(each, { ...result, repaired: true });
    }
    return true;
  });

  let helper = repairer;
  for (const step of due) {
    const outcome = lacksItsTool(step, dossier, outcomes) ?? (yield* apply(step));
    outcomes.set(step, outcome);
    if (outcome.status !== "failed") continue;
    if (!(helper && (yield* repair(helper, step, outcome)))) break;
    helper = null;
  }
  return [...new Set([...plan.steps, ...outcomes.keys()])].map((step) => ({
    ...step,
    ...(outcomes.get(step) ?? { status: "proposed" }),
  }));
}, Effect.scoped);
