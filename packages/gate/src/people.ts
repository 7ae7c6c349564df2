import type { FunfaError } from "@funfa/plan/error";
import { Effect, Exit } from "effect";
import type { Answer, Approver, Question } from "./approver.ts";
import type { GateOptions } from "./gate.ts";

/** Nobody answered: `reason` says what went wrong. */
export interface Silence {
  type: "silence";
  by: string;
  reason: string;
}

/**
 * Puts a question to everyone who is there. The first answer wins, and withdraws the question from the others. One who
 * fails drops out; a defect, such as a cancelled prompt, ends the question for all.
 */
export const askPeople = Effect.fnUntraced(function* (
  { approvers, emit }: Pick<GateOptions, "approvers" | "emit">,
  question: Question,
): Effect.fn.Return<Answer | Silence> {
  const { surface, title, pattern } = question;
  const failures: string[] = [];
  const dropOut = ({ message }: FunfaError): Effect.Effect<Silence> => {
    if (failures.push(message) === approvers.length)
      return Effect.succeed({ type: "silence", by: "nobody", reason: failures.join(" ") });
    emit({ type: "notice", text: message });
    return Effect.never;
  };
  const tryOne = (approver: Approver): Effect.Effect<Answer | Silence> => Effect.catch(approver.ask(question), dropOut);
  const answered = (answer: string, by: string): Effect.Effect<void> =>
    Effect.sync(() => emit({ type: "question_answered", surface, title, answer, by }));
  emit({ type: "question_asked", surface, title, pattern });
  return yield* Effect.onExit(Effect.raceAllFirst(approvers.map(tryOne)), (exit) =>
    Exit.isSuccess(exit) ? answered(exit.value.type, exit.value.by) : answered("withdrawn", "nobody"),
  );
});
