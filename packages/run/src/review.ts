import type { Consent, Gate } from "@funfa/gate/gate";
import type { Dossier } from "@funfa/plan/dossier";
import type { FunfaError } from "@funfa/plan/error";
import { fixNumbers, fixOf, type Plan } from "@funfa/plan/plan";
import type { Step } from "@funfa/plan/step";
import { switchesBuild } from "@funfa/plan/validate";
import { Effect } from "effect";
import type { Session } from "./session.ts";

export const stepsOfFix = (plan: Plan, fix: number): Step[] => plan.steps.filter((step) => fixOf(step) === fix);

export const reviewPlan = Effect.fnUntraced(function* (
  { player, bypassConfirms }: Session,
  gate: Gate,
  { game, setup }: Dossier,
  plan: Plan,
  canRevise: boolean,
): Effect.fn.Return<Consent, FunfaError> {
  const [first = 1, ...others] = fixNumbers(plan.steps);
  // Advice needs no consent, so the gate would not ask, and the other fixes would be out of the player's reach.
  const hidesOthers = others.length > 0 && stepsOfFix(plan, first).every((step) => step.kind === "manual");
  const question = {
    surface: "plan",
    title: "What next?",
    facts: [],
    pattern: null,
    review: { plan, fix: first, canRevise },
  };
  const answer = player && !bypassConfirms && hidesOthers ? yield* player.ask(question) : null;
  if (answer?.type === "revise") return answer;
  const startAt = answer?.type === "other_fix" ? answer.fix : undefined;
  return yield* gate.review(plan, { canRevise, startAt, switchesBuild: (step) => switchesBuild(step, game, setup) });
});
