import { draftPlan } from "@funfa/diagnose/draft";
import type { Dossier } from "@funfa/plan/dossier";
import { type Finding, fixNumbers, fixOf, type Plan } from "@funfa/plan/plan";
import type { Step } from "@funfa/plan/step";
import { validate } from "@funfa/plan/validate";

/** The rules' plan meets the same validator as any other. A fix that it refuses is withheld whole, and named. */
export function validDraft(dossier: Dossier): Plan {
  const { plan, refusals } = validate(draftPlan(dossier), dossier, { draft: null, author: "rules" });
  if (refusals.length === 0) return plan;
  const refused = (step: Step): boolean =>
    refusals.some(({ index }) => index < 0 || fixOf(plan.steps[index] ?? step) === fixOf(step));
  const kept = plan.steps.filter((step) => !refused(step));
  const numbers = fixNumbers(kept);
  const withheld: Finding = {
    id: "fix-withheld",
    severity: "hint",
    message: "A fix was left out, because it did not pass funfa's own checks.",
    evidence: refusals.map(({ reason }) => reason),
  };
  return {
    ...plan,
    verdict: kept.length === 0 && plan.verdict === "fixable" ? "unknown" : plan.verdict,
    findings: [...plan.findings, withheld],
    steps: kept.map((step) => ({ ...step, fix: numbers.indexOf(fixOf(step)) + 1 })),
  };
}
