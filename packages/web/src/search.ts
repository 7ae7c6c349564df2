import { FunfaError } from "@funfa/plan/error";
import type { Environment } from "@funfa/plan/places";
import { MB } from "@funfa/plan/units";
import { Type } from "@sinclair/typebox";
import { Check } from "@sinclair/typebox/value";
import { Effect, Schedule } from "effect";
import Parallel, { APIError } from "parallel-web";
import { clip, clipLine } from "./clip.ts";
import { AnyList, itemsOf, Maybe, notUnderstood } from "./decode.ts";
import { readBytes } from "./http/body.ts";
import { type Http, keyFrom, limitedTo } from "./http/client.ts";
import { RateLimited } from "./http/rate-limits.ts";

const SERVICE = "https://api.parallel.ai";
const MOST_RESULTS = 6;
const TRY_SECONDS = 15;
const RETRIES = 2;
const LONGEST_WAIT_MS = 5000;

const Result = Type.Object({
  url: Type.String({ maxLength: 2000 }),
  title: Maybe(Type.String()),
  excerpts: Maybe(Type.Array(Type.String())),
});

const NO_KEY = "Web search is off, because PARALLEL_API_KEY is not set. Use fetch_page instead.";
const BAD_KEY = "Parallel did not accept the key in PARALLEL_API_KEY. Check it at https://platform.parallel.ai.";
const NO_CREDIT = "The Parallel account's balance is empty. Add credit at https://platform.parallel.ai.";
const OWN_ADDRESS = "PARALLEL_BASE_URL, where it is set, must be a public https address.";

/** Only a `network` error is worth another try. Parallel's own words are left out, as they may quote the key. */
function explainSearch(cause: unknown): FunfaError {
  const inner = (cause as Error | undefined)?.cause;
  if (inner instanceof FunfaError)
    return inner.code === "refused" ? new FunfaError("refused", `${inner.message} ${OWN_ADDRESS}`) : inner;
  const status = cause instanceof APIError ? cause.status : undefined;
  if (status === 401 || status === 403) return new FunfaError("failed", BAD_KEY);
  if (status === 402) return new FunfaError("failed", NO_CREDIT);
  const passes = status === undefined || status === 408 || status >= 500;
  return new FunfaError(passes ? "network" : "failed", `Parallel's search failed${status ? ` (HTTP ${status})` : ""}.`);
}

/** The library's request goes through funfa's client, to meet the floor and the limits. */
const fetchThrough =
  (http: Http) =>
  (input: string | URL | Request, init: RequestInit = {}): Promise<Response> => {
    // The library also reports the system, processor and runtime, which a search does not need.
    const headers = Object.fromEntries(
      [...new Headers(init.headers)].filter(([name]) => !name.startsWith("x-stainless-")),
    );
    const exchange = Effect.gen(function* () {
      const reply = yield* http.open({ url: String(input), purpose: "permitted", headers, body: String(init.body) });
      const body = yield* readBytes(reply, 2 * MB);
      return new Response(body, { status: reply.response.status, headers: { "content-type": "application/json" } });
    });
    return Effect.runPromise(Effect.scoped(exchange), { signal: init.signal ?? undefined });
  };

export const search = Effect.fnUntraced(function* (http: Http, env: Environment, query: string) {
  const apiKey = keyFrom(env.PARALLEL_API_KEY);
  if (!apiKey) return yield* Effect.fail(new FunfaError("failed", env.PARALLEL_API_KEY?.trim() ? BAD_KEY : NO_KEY));
  const baseURL = env.PARALLEL_BASE_URL || SERVICE;
  if (!URL.canParse(baseURL)) return yield* Effect.fail(new FunfaError("config", OWN_ADDRESS));
  // The library's own retries sleep through an abort.
  const client = new Parallel({ apiKey, baseURL, maxRetries: 0, logLevel: "off", fetch: fetchThrough(http) });
  const request = {
    search_queries: [clipLine(query, 200)],
    objective: clipLine(query, 1000),
    mode: "fast" as const,
    max_chars_total: 8000,
    advanced_settings: { max_results: MOST_RESULTS },
  };
  const waitOf = (error: FunfaError): number => (error instanceof RateLimited ? error.until - Date.now() : 0);
  const isPassing = (error: FunfaError): boolean =>
    !http.offline && error.code === "network" && waitOf(error) <= LONGEST_WAIT_MS;
  const reply: unknown = yield* Effect.tryPromise({
    try: (signal) => client.search(request, { signal }),
    catch: explainSearch,
  }).pipe(
    limitedTo(TRY_SECONDS, "Parallel"),
    Effect.retry({
      times: RETRIES,
      schedule: Schedule.exponential(300),
      while: (error) => isPassing(error) && Effect.as(Effect.sleep(Math.max(0, waitOf(error))), true),
    }),
  );
  if (!Check(Type.Object({ results: AnyList }), reply)) return yield* Effect.fail(notUnderstood(baseURL));
  return (yield* itemsOf(baseURL, reply.results.slice(0, MOST_RESULTS), Result)).map(({ url, title, excerpts }) => ({
    url,
    title: clipLine(title ?? "", 200),
    excerpts: (excerpts ?? []).slice(0, 3).map((excerpt) => clip(excerpt, 700)),
  }));
});
