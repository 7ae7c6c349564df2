import type { PastFix } from "@funfa/plan/dossier";
import type { Step } from "@funfa/plan/step";
import { checkStep } from "@funfa/plan/validate-step";
import { type Cause, CERTAINTIES } from "./causes.ts";
import type { Facts } from "./facts.ts";
import { effectsOf, triedIn } from "./history.ts";

const MOST_FIXES = 3;
const CONFIDENCES = ["high", "medium", "low"] as const;

export interface RankedFix {
  cause: Cause;
  steps: Step[];
}

export interface Ranking {
  fixes: RankedFix[];
  /** Earlier runs whose fix would have been proposed again. */
  repeats: PastFix[];
}

const signature = (steps: Step[]): string => JSON.stringify([steps.map(({ kind }) => kind), steps.flatMap(effectsOf)]);

/** A cause's best fix has its certainty, and each alternative one grade less. A guess never follows a sure fix. */
export function rank(facts: Facts, causes: readonly Cause[]): Ranking {
  const repeats = new Set<PastFix>();
  const isOpen = (steps: Step[]): boolean => {
    const tried = triedIn(facts, steps);
    if (tried) repeats.add(tried);
    return steps.length > 0 && !tried && steps.every((_, at) => checkStep(steps, at, facts).length === 0);
  };
  const candidates = causes
    .filter(({ certainty, ends }) => certainty !== "hint" && !ends)
    .flatMap((cause) =>
      (cause.fixes ?? [])
        .map((fix) => fix?.filter((step) => step !== null) ?? [])
        .filter(isOpen)
        .map((steps, alternative) => ({ cause, steps, grade: CERTAINTIES.indexOf(cause.certainty) + alternative })),
    )
    .sort((a, b) => a.grade - b.grade);
  const fixes = candidates
    .filter(({ cause }) => cause.certainty !== "low" || candidates[0]?.grade !== 0)
    .filter(({ steps }, at, all) => all.findIndex((other) => signature(other.steps) === signature(steps)) === at)
    .slice(0, MOST_FIXES)
    .map(({ cause, steps, grade }, at) => {
      const sources = cause.sources?.length ? { sources: cause.sources } : {};
      const confidence = CONFIDENCES[grade] ?? "low";
      return { cause, steps: steps.map((step): Step => ({ confidence, ...sources, ...step, fix: at + 1 })) };
    });
  return { fixes, repeats: [...repeats] };
}
