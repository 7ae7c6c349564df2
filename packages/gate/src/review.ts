import { fixNumbers, fixOf, type Plan } from "@funfa/plan/plan";
import type { Step } from "@funfa/plan/step";
import { stepFacts } from "@funfa/plan/step-facts";
import { Effect } from "effect";
import { type Claim, subjectsOf } from "./claims.ts";
import { alwaysPattern, type Desk, decisionFrom, factsOf, type Matter } from "./consent.ts";
import type { Consent, Decision, Gate, ReviewOptions, StepRequest } from "./gate.ts";
import type { Assessment, Policy } from "./policy.ts";
import { titleOf } from "./surfaces.ts";

interface Remembered {
  content: string;
  asks: string[];
  decision: Decision;
}

const keyOf = ({ surface, subject, needsPerson }: Claim): string => `${surface} ${!!needsPerson} ${subject.text}`;

/** Consent to steps: a plan as a whole, then each step as it is about to run. */
export function openReview(
  desk: Desk,
  policy: Policy,
  assessStep: (request: StepRequest) => Assessment,
): Pick<Gate, "review" | "permitStep"> {
  const decided = new WeakMap<Step, Remembered>();

  const matterOf = (request: StepRequest): Matter => ({
    surface: request.step.kind,
    subject: subjectsOf(request.step).join(" "),
    title: titleOf(request.step.kind),
    facts: stepFacts(request.step),
    assess: () => assessStep(request),
  });

  /** Taken before anyone is asked, so that an answer holds only for what they saw. */
  function snapshot(request: StepRequest) {
    const { judgement, asks } = assessStep(request);
    const seen = { content: JSON.stringify(request.step), asks: asks.map(keyOf) };
    const remember = (decision: Decision): Decision => {
      decided.set(request.step, { ...seen, decision });
      return decision;
    };
    return { request, judgement, asks, seen, remember };
  }

  const permitStep = Effect.fnUntraced(function* (request: StepRequest) {
    const { judgement, seen, remember } = snapshot(request);
    const earlier = decided.get(request.step);
    if (earlier?.content === seen.content) {
      const covered = judgement.action !== "deny" && seen.asks.every((key) => earlier.asks.includes(key));
      if (covered || !earlier.decision.allowed) return earlier.decision;
    }
    return remember(yield* desk.decide(policy, matterOf(request)));
  });

  const review = Effect.fnUntraced(function* (
    plan: Plan,
    { canRevise, switchesBuild, caveats, startAt }: ReviewOptions,
  ): Effect.fn.Return<Consent> {
    const fixes = fixNumbers(plan.steps);
    for (let fix = startAt ?? fixes[0] ?? 1, chosen = startAt !== undefined; ; chosen = true) {
      const requests = plan.steps
        .filter((step) => fixOf(step) === fix)
        .map((step) => ({ step, switchesBuild: switchesBuild(step) }));
      const open = requests.map(snapshot).filter(({ judgement }) => judgement.action !== "deny");
      const asks = open.flatMap((step) => step.asks);
      if (desk.reviews && (chosen || asks.length > 0)) {
        const facts = open.flatMap(({ request: { step }, asks }) => [
          ...stepFacts(step),
          ...factsOf(asks),
          ...(caveats?.(step) ?? []),
        ]);
        const offer = { surface: "plan", title: "Apply this fix?", facts, pattern: alwaysPattern("plan", asks) };
        const answer = yield* desk.askInTurn(policy, { ...offer, review: { plan, fix, canRevise } }, asks);
        if (answer.type === "revise" && canRevise) return { type: "revise", text: answer.text };
        if (answer.type === "other_fix" && fixes.includes(answer.fix)) {
          fix = answer.fix;
          continue;
        }
        // A person's no covers the whole fix. Silence leaves the steps that the rules allow, as with nobody there.
        const answered = answer.type === "silence" ? open.filter((step) => step.asks.length > 0) : open;
        for (const { request, judgement, remember } of answered)
          remember(desk.record(matterOf(request), judgement, decisionFrom(answer)));
      }
      for (const request of requests) yield* permitStep(request);
      return { type: "decided", fix };
    }
  });

  return { review, permitStep };
}
