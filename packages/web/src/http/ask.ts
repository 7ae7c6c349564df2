import type { FunfaError } from "@funfa/plan/error";
import { MB } from "@funfa/plan/units";
import { Effect } from "effect";
import type { Cache } from "../cache.ts";
import { badStatus, readText } from "./body.ts";
import type { Http } from "./client.ts";

/** A service's reply as text, or null for a 404. */
export type Ask = (url: string) => Effect.Effect<string | null, FunfaError>;

interface Kept {
  conditions: Record<string, string>;
  text: string;
}

const LARGEST_REPLY = 8 * MB;

function conditionsFrom(headers: Headers): Record<string, string> | null {
  const etag = headers.get("etag");
  const modified = headers.get("last-modified");
  if (etag) return { "if-none-match": etag };
  return modified ? { "if-modified-since": modified } : null;
}

/** Asks for a reply only if it has changed since the one kept. */
export const makeAsk = (http: Http, cache: Cache, purpose: "source" | "permitted"): Ask =>
  Effect.fnUntraced(function* (url) {
    const key = `reply ${url}`;
    const kept = cache.read<Kept>(key);
    const accept = url.startsWith("https://api.github.com/") ? "application/vnd.github+json" : "*/*";
    const reply = yield* http.open({ url, purpose, headers: { accept, ...kept?.conditions } });
    const { status, headers } = reply.response;
    if (status === 304 && kept) return kept.text;
    if (status === 404) return null;
    if (status !== 200) return yield* Effect.fail(badStatus(reply));
    const text = yield* readText(reply, LARGEST_REPLY);
    const conditions = conditionsFrom(headers);
    if (conditions) cache.write(key, { conditions, text } satisfies Kept);
    return text;
  }, Effect.scoped);
