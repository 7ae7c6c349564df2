import type { SourceStatus } from "@funfa/plan/community";
import { messageOf } from "@funfa/plan/error";
import { formatDuration } from "@funfa/plan/units";
import { Effect } from "effect";
import type { Cache } from "../cache.ts";
import type { Ask } from "../http/ask.ts";
import type { Source, Subject } from "./catalogue.ts";

export interface Answer<T> {
  value: T | null;
  source: SourceStatus;
}

/** Never fails, and never takes longer than the deadline that it was made with. */
export type Consult = <T>(source: Source<T>, subject: Subject) => Effect.Effect<Answer<T>>;

interface Kept<T> {
  at: number;
  value: T | null;
}

/** Returns the way to start one round of look-ups, which share one deadline. `ask` is null when offline. */
export function makeConsult(cache: Cache, ask: Ask | null, seconds: number): () => Consult {
  // A service that has just failed is not waited for a second time.
  const failures = new Map<string, string>();

  return () => {
    const deadline = performance.now() + seconds * 1000;
    return <T>(source: Source<T>, subject: Subject) =>
      Effect.suspend(() => {
        const key = `${source.name} ${subject.id || `title ${subject.name.toLowerCase()}`}`;
        const kept = cache.read<Kept<T>>(key);
        const age = kept ? Date.now() - kept.at : Number.NaN;
        const answer = (value: T | null, status: SourceStatus["status"], note?: string): Answer<T> => ({
          value,
          source: {
            name: source.name,
            url: source.page(subject),
            status: value === null && status !== "unavailable" ? "empty" : status,
            ...(note && { note }),
            ...(source.credit && { credit: source.credit }),
          },
        });
        const ageNote = (): string => `${formatDuration(Math.max(0, age))} old`;
        const without = (why: string): Answer<T> =>
          kept ? answer(kept.value, "cached", `${ageNote()}; ${why}`) : answer(null, "unavailable", why);

        if (kept && age >= 0 && age < source.lifetimeMs) return Effect.succeed(answer(kept.value, "cached", ageNote()));
        if (!ask) return Effect.succeed(without("offline"));
        const failure = failures.get(key);
        if (failure) return Effect.succeed(without(failure));

        const fail = (why: string): Effect.Effect<Answer<T>> =>
          Effect.sync(() => {
            failures.set(key, why);
            return without(why);
          });
        return Effect.promise(source.load).pipe(
          Effect.flatMap(({ read }) => read(ask, subject)),
          Effect.map((value) => {
            cache.write(key, { at: Date.now(), value } satisfies Kept<T>);
            return answer(value, "ok");
          }),
          Effect.catch((error) => fail(error.message)),
          Effect.catchDefect((defect) => fail(`Its reply could not be read: ${messageOf(defect)}`)),
          Effect.timeoutOrElse({
            duration: Math.max(0, deadline - performance.now()),
            orElse: () => fail(`No answer within ${seconds} s.`),
          }),
        );
      });
  };
}
