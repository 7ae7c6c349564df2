import type { Community, SourceStatus } from "./community.ts";
import type { Evidence } from "./evidence.ts";
import type { Game, Setup } from "./game.ts";
import type { Machine } from "./machine.ts";
import type { Finding } from "./plan.ts";
import type { Step } from "./step.ts";

export type ProblemKind =
  "start" | "crash" | "slow" | "controller" | "sound" | "picture" | "launcher" | "mods" | "saves" | "other";

export interface Problem {
  text: string;
  kinds: ProblemKind[];
}

/** What an earlier run applied to this game. */
export interface PastFix {
  run: string;
  appliedAt: number;
  steps: Step[];
  /** That run's findings, which say what the fix was for. */
  findings?: Finding[];
  undoneAt: number | null;
  /** The player has just had it undone because it did not help. */
  failed?: true;
}

/** Everything known about one game on this machine. */
export interface Dossier extends Evidence {
  now: number;
  game: Game;
  /** Null for a game that is only in the store. */
  setup: Setup | null;
  machine: Machine;
  problem: Problem | null;
  community: Community;
  sources: SourceStatus[];
  /** Oldest first. */
  history: PastFix[];
}
