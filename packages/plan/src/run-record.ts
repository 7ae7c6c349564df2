import type { Game } from "./game.ts";
import type { Finding, TrackedStep, Verdict } from "./plan.ts";

/** One thing that a step changed, as `funfa history` shows it. */
export interface ChangeView {
  /** A path, or a setting's name. */
  subject: string;
  before?: string;
  after?: string;
  /** A unified diff, for a text file. */
  diff?: string;
}

export type RecordedStep = TrackedStep & {
  /** "you at the terminal", "--bypass-confirms", a rule. */
  approvedBy?: string;
  /** The model added it, after a step of the plan had failed. */
  isRepair?: boolean;
  changes: ChangeView[];
  undone: boolean;
};

/** A run as read back from its journal. */
export interface RunRecord {
  run: string;
  startedAt: number;
  game: Game;
  verdict: Verdict;
  summary: string;
  findings: Finding[];
  /** `interrupted`: it was killed in the middle of a step or of an undo. */
  state: "planned" | "applied" | "interrupted" | "undone";
  steps: RecordedStep[];
  backupBytes: number;
}
