import type { FunfaError } from "@funfa/plan/error";
import type { Plan } from "@funfa/plan/plan";
import type { StepFact } from "@funfa/plan/step-facts";
import type { Effect } from "effect";

export interface Question {
  surface: string;
  /** funfa's own words, never the model's. */
  title: string;
  /** What will really be done. The values are raw: each approver makes them safe for its own screen. */
  facts: StepFact[];
  /** What "always" would allow. Null when it must not be offered. */
  pattern: string | null;
  /** Set when a plan is reviewed as a whole: `fix` is the one on offer. */
  review?: { plan: Plan; fix: number; canRevise: boolean };
}

export type Reply =
  | { type: "once" | "always" | "save" }
  | { type: "reject"; reason?: string }
  | { type: "other_fix"; fix: number }
  | { type: "revise"; text: string };

/** `by` names who answered, such as "you at the terminal". */
export type Answer = Reply & { by: string };

/** Someone who can be asked. Interrupting `ask` withdraws the question; failing leaves it to the others. */
export interface Approver {
  ask(question: Question): Effect.Effect<Answer, FunfaError>;
}
