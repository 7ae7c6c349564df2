import type { Gate } from "@funfa/gate/gate";
import type { Launchers } from "@funfa/launchers/launcher";
import type { FunfaError } from "@funfa/plan/error";
import type { Emit } from "@funfa/plan/event";
import type { Game } from "@funfa/plan/game";
import type { Machine } from "@funfa/plan/machine";
import type { Places } from "@funfa/plan/places";
import type { StepOutcome } from "@funfa/plan/plan";
import type { Step } from "@funfa/plan/step";
import type { Web } from "@funfa/web/web";
import type { Effect } from "effect";

/** What applying and undoing need from the rest of funfa. */
export interface Workshop {
  places: Places;
  run: string;
  game: Game;
  machine: Machine;
  launchers: Launchers;
  gate: Gate;
  web: Web;
  emit: Emit;
  /** Lets the player choose a file that they downloaded. Absent when no person is at the terminal. */
  pickArchive?: Effect.Effect<string | null>;
}

export interface Applier {
  /**
   * Puts one step to the gate, journals it and applies it. A step that fails is rolled back and reported as `failed`.
   * `index` is its place in the recorded plan; a step without one is appended, as a repair is.
   */
  apply(step: Step, index?: number): Effect.Effect<StepOutcome, FunfaError>;
  /** Journals that later steps made up for this one, which failed. */
  markRepaired(step: Step): Effect.Effect<void, FunfaError>;
}

/** What undo did about one change. `left` means that it was changed since, or is in use. */
export interface UndoOutcome {
  title: string;
  status: "proposed" | "undone" | "left" | "for_you" | "failed";
  detail?: string;
  paste?: string;
}
