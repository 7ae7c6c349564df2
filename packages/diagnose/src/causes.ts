import type { Finding } from "@funfa/plan/plan";
import type { Facts } from "./facts.ts";
import { PROBLEM_MENU } from "./problem.ts";
import { type Certainty, consult, type Diagnosis, type Rule } from "./rule.ts";

export interface Cause extends Diagnosis {
  id: string;
}

export const CERTAINTIES: readonly Certainty[] = ["high", "medium", "low", "hint"];

const MOST_QUOTES = 6;

export const likeliestFirst = (a: Diagnosis, b: Diagnosis): number =>
  CERTAINTIES.indexOf(a.certainty) - CERTAINTIES.indexOf(b.certainty);

/** Words that name no known trouble, such as those of another language, may mean that the game fails. */
function consultOpenly(rule: Rule, facts: Facts): Diagnosis[] {
  const found = consult(rule, facts);
  const isUnclear = facts.reported("other") && !PROBLEM_MENU.some(({ label }) => label === facts.problem?.text);
  if (!isUnclear || rule.build === "native" || found.some(({ certainty }) => certainty !== "hint")) return found;
  const guesses = consult(rule, { ...facts, failing: true }).filter(({ certainty }) => certainty !== "hint");
  return guesses.length > 0 ? guesses.map((guess) => ({ ...guess, certainty: "low" })) : found;
}

/** What the rules find, likeliest first, without the causes that a surer one explains. */
export function causesOf(facts: Facts, rules: readonly Rule[]): Cause[] {
  const found = rules.flatMap((rule) => consultOpenly(rule, facts).map((diagnosis) => ({ rule, diagnosis })));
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
