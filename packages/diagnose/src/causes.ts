import type { Finding } from "@funfa/plan/plan";
import type { Facts } from "./facts.ts";
import { type Certainty, consult, type Diagnosis, type Rule } from "./rule.ts";

export interface Cause extends Diagnosis {
  id: string;
}

export const CERTAINTIES: readonly Certainty[] = ["high", "medium", "low", "hint"];

const MOST_QUOTES = 6;

export const likeliestFirst = (a: Diagnosis, b: Diagnosis): number =>
  CERTAINTIES.indexOf(a.certainty) - CERTAINTIES.indexOf(b.certainty);

/** What the rules find, likeliest first, without the causes that a surer one explains. */
export function causesOf(facts: Facts, rules: readonly Rule[]): Cause[] {
  const found = rules.flatMap((rule) => consult(rule, facts).map((diagnosis) => ({ rule, diagnosis })));
  const explained = found.flatMap(({ rule, diagnosis }) => (diagnosis.certainty === "high" && rule.explains) || []);
  const isWell = !found.some(({ diagnosis }) => isProblem(diagnosis));
  const causes = found
    .filter(({ rule }) => !explained.includes(rule.id) && (isWell || !rule.whenAllIsWell))
    .map(({ rule, diagnosis }) => ({ ...diagnosis, id: rule.id }));
  const final = causes.find((cause) => cause.ends);
  return final ? [final] : causes.sort(likeliestFirst);
}

export const isProblem = ({ certainty }: Diagnosis): boolean => certainty === "high" || certainty === "medium";

export const toFinding = (cause: Cause): Finding => ({
  id: cause.id,
  severity: isProblem(cause) ? "problem" : "hint",
  message: cause.message,
  evidence: [...new Set(cause.evidence)].slice(0, MOST_QUOTES),
});
