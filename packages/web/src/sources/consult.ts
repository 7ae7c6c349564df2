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

/** Never fails, and ends by its round's deadline. One that others wait for can be held to a `share` of that time. */
export type Consult = <T>(source: Source<T>, subject: Subject, share?: number) => Effect.Effect<Answer<T>>;

interface Kept<T> {
  at: number;
  value: T | null;
}

const keyOf = ({ name }: Source<unknown>, subject: Subject): string =>
  `${name} ${subject.id || `title ${subject.name.toLowerCase()}`}`;

/** Returns the way to start a round of look-ups, which share one deadline. `ask` is null when offline. */
export function makeConsult(cache: Cache, ask: Ask | null, seconds: number): () => Consult {
  function lookUp<T>(source: Source<T>, subject: Subject, deadline: number): Effect.Effect<Answer<T>> {
    const key = keyOf(source, subject);
    const kept = cache.read<Kept<T>>(key);
    const age = kept ? Date.now() - kept.at : Number.NaN;
    const howOld = (): string => (age < 120_000 ? "fetched just now" : `${formatDuration(age)} old`);
    const answer = (value: T | null, status: SourceStatus["status"], note?: string): Answer<T> => ({
      value,
      source: {
        name: source.name,
        title: source.title,
        url: source.page(subject),
        status: value === null && status !== "unavailable" ? "empty" : status,
        ...(note && { note }),
        ...(source.credit && { credit: source.credit }),
      },
    });
    const without = (reason: string): Effect.Effect<Answer<T>> => {
      // A note stands in brackets, inside another sentence.
      const why = reason.replace(/\.$/, "");
      return Effect.succeed(
        kept ? answer(kept.value, "cached", `${howOld()}; ${why}`) : answer(null, "unavailable", why),
      );
    };

    if (kept && age >= 0 && age < source.lifetimeMs) return Effect.succeed(answer(kept.value, "cached", howOld()));
    if (!ask) return without("offline");
    return Effect.promise(source.load).pipe(
      Effect.flatMap(({ read }) => read(ask, subject)),
      Effect.map((value) => {
        cache.write(key, { at: Date.now(), value } satisfies Kept<T>);
        return answer(value, "ok");
      }),
      Effect.catch((error) => without(error.message)),
      Effect.catchDefect((defect) => without(`Its reply could not be read: ${messageOf(defect)}`)),
      Effect.timeoutOrElse({
        duration: Math.max(0, deadline - performance.now()),
        orElse: () => without(`No answer within ${seconds} s.`),
      }),
    );
  }

  // Within one run an answer stands, so a service that has just failed is not waited for a second time.
  const answers = new Map<string, Answer<unknown>>();
  return () => {
    const start = performance.now();
    return Effect.fnUntraced(function* <T>(source: Source<T>, subject: Subject, share = 1) {
      const key = keyOf(source, subject);
      const deadline = start + share * seconds * 1000;
      const hasTime = performance.now() < deadline;
      const answer = (answers.get(key) as Answer<T> | undefined) ?? (yield* lookUp(source, subject, deadline));
      if (hasTime) answers.set(key, answer);
      return answer;
    });
  };
}
