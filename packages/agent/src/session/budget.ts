import type { Config } from "@funfa/plan/config";
import { FunfaError } from "@funfa/plan/error";
import type { RunEvent } from "@funfa/plan/event";
import { counted } from "@funfa/plan/units";
import { Effect } from "effect";
import type { Spent } from "../agent.ts";

const TICK_MS = 100;

/** One run's allowance, shared by the session and its subagents. */
export interface Budget {
  countRequest(): void;
  countUsage(tokens: number, dollars: number): void;
  requestsLeft(): number;
  /** Why no further request may be made. `reserve` requests are kept back for someone else. */
  refusal(reserve: number): FunfaError | null;
  /** Runs the clock while `work` does, and interrupts it when the time is up. */
  timed<A>(work: Effect.Effect<A, FunfaError>): Effect.Effect<A, FunfaError>;
  /** Stops the clock while the player is being asked or a step is being applied. */
  follow(event: RunEvent): void;
  spent(): Omit<Spent, "model">;
}

const usedUp = (amount: string, key: string) =>
  new FunfaError("model", `The model used up its budget of ${amount}.`, {
    next: `To allow more, raise budgets.${key} in funfa's configuration.`,
  });

export function makeBudget(limits: Config["budgets"]): Budget {
  const spent = { requests: 0, tokens: 0, dollars: 0, seconds: 0 };
  let pauses = 0;
  let runningSince: number | null = null;
  const settle = () => {
    if (runningSince === null) return;
    const now = performance.now();
    if (pauses === 0) spent.seconds += (now - runningSince) / 1000;
    runningSince = now;
  };
  const outOfTime = () => usedUp(counted(limits.seconds, "second"), "seconds");
  const watchClock = Effect.gen(function* () {
    for (; spent.seconds < limits.seconds; settle()) yield* Effect.sleep(TICK_MS);
    return yield* Effect.fail(outOfTime());
  });

  return {
    countRequest: () => {
      spent.requests += 1;
    },
    countUsage: (tokens, dollars) => {
      spent.tokens += tokens;
      spent.dollars += dollars;
    },
    requestsLeft: () => limits.turns - spent.requests,
    refusal: (reserve) => {
      if (spent.requests + reserve >= limits.turns) return usedUp(counted(limits.turns, "request"), "turns");
      if (spent.dollars >= limits.dollars) return usedUp(`$${limits.dollars}`, "dollars");
      return spent.seconds >= limits.seconds ? outOfTime() : null;
    },
    timed: (work) =>
      Effect.suspend(() => {
        pauses = 0;
        runningSince = performance.now();
        const stop = Effect.sync(() => {
          settle();
          runningSince = null;
        });
        return Effect.raceFirst(work, watchClock).pipe(Effect.ensuring(stop));
      }),
    follow: ({ type }) => {
      settle();
      if (type === "question_asked" || type === "step_started") pauses += 1;
      if (type === "question_answered" || type === "step_finished") pauses = Math.max(0, pauses - 1);
    },
    spent: () => ({ ...spent }),
  };
}
