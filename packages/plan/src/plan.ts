import type { Step } from "./step.ts";

export type Verdict = "works" | "fixable" | "blocked" | "unknown";
export type StepStatus = "proposed" | "applied" | "for_you" | "declined" | "denied" | "failed";

export interface Finding {
  id: string;
  severity: "problem" | "hint";
  message: string;
  evidence: string[];
}

export interface Plan {
  verdict: Verdict;
  summary: string;
  findings: Finding[];
  steps: Step[];
}

/** What became of a step. `detail` says why it failed or was denied, or what the player must do. */
export interface StepOutcome {
  status: StepStatus;
  detail?: string;
  /** A value for the player to paste, when the step is theirs to do. */
  paste?: string;
  /** It failed, and the model's later steps made up for it. */
  repaired?: boolean;
  /** It changed files before it was left for the player. */
  partlyDone?: boolean;
}

export const changedSomething = ({ status, partlyDone = false }: StepOutcome): boolean =>
  status === "applied" || partlyDone;

export type TrackedStep = Step & StepOutcome;

export const fixOf = (step: Step): number => step.fix ?? 1;

export const fixNumbers = (steps: readonly Step[]): number[] => [...new Set(steps.map(fixOf))].sort((a, b) => a - b);
