import type { Approver } from "@funfa/gate/approver";
import { Effect } from "effect";

export interface Choice<T> {
  value: T;
  label: string;
  hint?: string;
}

/** The person at the terminal. Cancelling a prompt ends the run. */
export interface Player extends Approver {
  /** With `search`, the player can type to narrow the list. */
  choose<T>(question: string, choices: Choice<T>[], search?: (typed: string) => Choice<T>[]): Effect.Effect<T>;
  write(question: string): Effect.Effect<string>;
}

/** "No" stands first, so that Enter alone agrees to nothing. */
export const confirm = (player: Player | null, question: string): Effect.Effect<boolean> =>
  player?.choose(question, [
    { value: false, label: "No" },
    { value: true, label: "Yes" },
  ]) ?? Effect.succeed(false);
