import type { Gate } from "@funfa/gate/gate";
import { explain, FunfaError } from "@funfa/plan/error";
import type { Environment } from "@funfa/plan/places";
import { VERSION } from "@funfa/plan/version";
import { Effect, type Scope } from "effect";
import type { Cache } from "../cache.ts";
import { allowance } from "./rate-limits.ts";
import { makeRouter } from "./route.ts";

/** PCGamingWiki asks for `name/version (project URL; contact)`. funfa has neither yet, and says so. */
const USER_AGENT = `funfa/${VERSION} (no project URL yet; no contact yet)`;

const MOST_REDIRECTS = 5;
const ANSWER_SECONDS = 20;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

/**
 * Why a request is made, which decides what judges it beside the floor:
 * - `source`: funfa's own look-ups. The player's `webfetch` denies stop them, and nobody is asked.
 * - `page`: a URL that the model chose. Each redirect is put to the `webfetch` rules, and no token goes with it.
 * - `permitted`: part of a step or a search that the gate has allowed.
 * - `download`: the same, and it must stay on the allow-list.
 */
type Purpose = "source" | "page" | "permitted" | "download";

export interface Call {
  url: string;
  purpose: Purpose;
  headers?: Record<string, string>;
  /** Makes it a POST, which follows no redirect. */
  body?: string;
  /** The bytes as stored: no content encoding is asked for or undone. */
  raw?: boolean;
  /** Redirects stay under these URL prefixes. */
  confinedTo?: string[];
}

export interface Reply {
  /** Where the redirects ended. */
  url: URL;
  response: Response;
}

export interface Http {
  offline: boolean;
  /** Gives the last reply's head, whatever its status. Its connection lasts as long as the scope. */
  open(call: Call): Effect.Effect<Reply, FunfaError, Scope.Scope>;
}

export const CHECK_CONNECTION = "Check the internet connection and try again.";

/** A key that is fit for a header. Any other would be quoted back in `fetch`'s error. */
export const keyFrom = (value: string | undefined): string | null => /^[!-~]+$/.exec(value?.trim() ?? "")?.[0] ?? null;

export const limitedTo =
  (seconds: number, host: string) =>
  <A, R>(effect: Effect.Effect<A, FunfaError, R>): Effect.Effect<A, FunfaError, R> =>
    Effect.timeoutOrElse(effect, {
      duration: seconds * 1000,
      orElse: () =>
        Effect.fail(new FunfaError("network", `${host} did not answer in time.`, { next: CHECK_CONNECTION })),
    });

/** The runtime's own messages can quote the URL or the proxy, either of which may hold a secret. */
function unreachable(host: string, cause: unknown): FunfaError {
  const code = String((cause as NodeJS.ErrnoException | undefined)?.code ?? "no connection");
  const reason = /CERT|SIGNATURE|TLS|SSL/.test(code)
    ? "its certificate is not trusted"
    : /PROXY/i.test(code)
      ? "the proxy refused"
      : "the connection failed";
  return new FunfaError("network", `Could not reach ${host}: ${reason} (${code}).`, { next: CHECK_CONNECTION });
}

export function makeHttp(options: { env: Environment; gate: Gate; cache: Cache; offline: boolean }): Http {
  const { env, gate, cache, offline } = options;
  const routeTo = makeRouter(env, gate);
  let gitHubToken = keyFrom(env.GITHUB_TOKEN);

  const admit = Effect.fnUntraced(function* (call: Call, href: string, from: URL | null) {
    const hop = { download: call.purpose === "download", redirectedFrom: from?.href ?? null };
    const url = yield* Effect.try({
      try: () => gate.checkHop(href, hop),
      catch: (cause) => explain(cause, "use that address", "refused"),
    });
    const refuse = (why: string) => Effect.fail(new FunfaError("refused", `funfa did not contact ${url.host}: ${why}`));
    if (call.confinedTo && !call.confinedTo.some((prefix) => url.href.startsWith(prefix))) {
      return yield* refuse("the request was sent on to a place that does not belong to it.");
    }
    const request = { surface: "webfetch", subject: url.href };
    if (call.purpose === "source") {
      const { action, rule, source } = gate.judge({ ...request, namedRulesOnly: true });
      if (action === "deny") return yield* refuse(`${source} denies it (${rule}).`);
    }
    if (call.purpose === "page" && from) {
      const decision = yield* gate.permit({
        ...request,
        title: `Follow a redirect from ${from.host}`,
      });
      if (!decision.allowed) return yield* refuse(decision.reason);
    }
    return url;
  });

  const send = Effect.fnUntraced(function* (
    call: Call,
    url: URL,
    ownOrigin: boolean,
  ): Effect.fn.Return<Response, FunfaError, Scope.Scope> {
    const token = url.host === "api.github.com" && ownOrigin && call.purpose !== "page" ? gitHubToken : null;
    const limit = allowance(cache, url, token !== null);
    const wait = limit.refusal(call.purpose !== "source" && call.purpose !== "page");
    if (wait) return yield* Effect.fail(wait);

    const route = yield* routeTo(url);
    const signal = yield* Effect.abortSignal;
    const headers = {
      ...call.headers,
      ...(call.raw && { "accept-encoding": "identity" }),
      ...(token && { authorization: `Bearer ${token}` }),
      host: url.host,
      "user-agent": USER_AGENT,
    };
    const method = call.body === undefined ? "GET" : "POST";
    const init = { ...route.options, method, body: call.body, headers, signal, decompress: !call.raw };
    const response = yield* Effect.tryPromise({
      try: () => fetch(route.dial, { ...init, redirect: "manual" }),
      catch: (cause) => unreachable(url.host, cause),
    });
    if (response.status === 401 && token) {
      // An expired token must not break what works without one.
      gitHubToken = null;
      return yield* send(call, url, ownOrigin);
    }
    const refused = limit.note(response);
    return refused ? yield* Effect.fail(refused) : response;
  });

  const open = Effect.fnUntraced(function* (call: Call) {
    if (offline) {
      const next = "Run it again without --offline.";
      return yield* Effect.fail(new FunfaError("network", "This needs the web, and --offline is on.", { next }));
    }
    let url = yield* admit(call, call.url, null);
    let ownOrigin = true;
    for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      const response = yield* send(call, url, ownOrigin).pipe(limitedTo(ANSWER_SECONDS, url.host));
      const location = URL.parse(response.headers.get("location") ?? "http://[", url.href);
      if (!REDIRECTS.has(response.status) || !location || call.body !== undefined) return { url, response };
      ownOrigin &&= location.origin === url.origin;
      url = yield* admit(call, location.href, url);
    }
    return yield* Effect.fail(new FunfaError("network", `${url.host} redirected more than ${MOST_REDIRECTS} times.`));
  });

  return { offline, open };
}
