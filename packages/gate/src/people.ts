import { explain, type FunfaError, messageOf } from "@funfa/plan/error";
import { Effect } from "effect";
import type { Answer, Approver, Question } from "./approver.ts";
import type { GateOptions } from "./gate.ts";

/** Nobody answered: `reason` says what went wrong. */
export interface Silence {
  type: "silence";
  by: string;
  reason: string;
}

/** Puts a question to everyone who is there. The first answer wins, and withdraws the question from the others. */
export const askPeople = Effect.fnUntraced(function* (
  { approvers, emit }: Pick<GateOptions, "approvers" | "emit">,
  question: Question,
): Effect.fn.Return<Answer | Silence> {
  const { surface, title, pattern } = question;
  const failures: string[] = [];
  const tryOne = (approver: Approver): Effect.Effect<Answer, FunfaError> =>
    Effect.suspend(() => approver.ask(question)).pipe(
      Effect.catchDefect((defect) => Effect.fail(explain(defect, "ask", "failed"))),
      Effect.tapError((error) =>
        Effect.sync(() => {
          failures.push(messageOf(error));
          if (failures.length < approvers.length) emit({ type: "notice", text: messageOf(error) });
        }),
      ),
    );
  let outcome: Answer | Silence = { type: "silence", by: "nobody", reason: "The question was withdrawn." };
  const answered = (): void =>
    emit({ type: "question_answered", surface, title, answer: outcome.type, by: outcome.by });
  emit({ type: "question_asked", surface, title, pattern });
  return yield* Effect.raceAll(approvers.map(tryOne)).pipe(
    Effect.orElseSucceed((): Silence => ({ type: "silence", by: "nobody", reason: failures.join(" ") })),
    Effect.map((result) => {
      outcome = result;
      return result;
    }),
    Effect.ensuring(Effect.sync(answered)),
  );
});
