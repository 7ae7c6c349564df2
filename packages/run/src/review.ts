import type { Workshop } from "@funfa/apply/applier";
import type { Consent, Gate, ReviewOptions } from "@funfa/gate/gate";
import type { Dossier } from "@funfa/plan/dossier";
import type { FunfaError } from "@funfa/plan/error";
import { fixNumbers, fixOf, type Plan } from "@funfa/plan/plan";
import type { Step } from "@funfa/plan/step";
import { switchesBuild } from "@funfa/plan/validate";
import { Effect } from "effect";
import type { Session } from "./session.ts";
import { workshopFor } from "./workshop.ts";

interface Review {
  run: string;
  gate: Gate;
  dossier: Dossier;
  plan: Plan;
  canRevise: boolean;
}

export const stepsOfFix = (plan: Plan, fix: number): Step[] => plan.steps.filter((step) => fixOf(step) === fix);

/** Says before the question that a step needs a program which is not here, and how to get it. */
async function missingPrograms(workshop: Workshop): Promise<ReviewOptions["caveats"]> {
  const { winetricksCommand } = await import("@funfa/apply/winetricks/means");
  return (step) => {
    const { prefix } = workshop.game;
    const command = step.kind === "winetricks" && prefix && winetricksCommand(workshop, prefix, step.verbs);
    if (!command || !("status" in command)) return [];
    const paste = command.paste ? [{ label: "To paste", value: command.paste, exact: true }] : [];
    return [{ label: "First", value: command.detail ?? "" }, ...paste];
  };
}

export const reviewPlan = Effect.fnUntraced(function* (
  session: Session,
  { run, gate, dossier: { game, setup }, plan, canRevise }: Review,
): Effect.fn.Return<Consent, FunfaError> {
  const { player, bypassConfirms } = session;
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
  const caveats = plan.steps.some(({ kind }) => kind === "winetricks")
    ? yield* Effect.promise(() => missingPrograms(workshopFor(session, run, game, gate)))
    : undefined;
  return yield* gate.review(plan, {
    canRevise,
    startAt,
    caveats,
    switchesBuild: (step) => switchesBuild(step, game, setup),
  });
});
