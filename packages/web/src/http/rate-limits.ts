import { FunfaError } from "@funfa/plan/error";
import { DAY_MS, formatDuration } from "@funfa/plan/units";
import type { Cache } from "../cache.ts";

interface Hold {
  until: number;
  /** Calls are left, but they are kept for installing. */
  reserved: boolean;
}

const RESERVED_GITHUB_CALLS = 10;
const MINUTE_MS = 60_000;

const isGitHubCore = (url: URL): boolean => url.host === "api.github.com" && !url.pathname.startsWith("/search/");

function holdAskedBy(response: Response, url: URL, now: number): Hold | null {
  const { status, headers } = response;
  const retryAfter = headers.get("retry-after");
  const remaining = Number(headers.get("x-ratelimit-remaining") ?? Number.NaN);
  const reset = Number(headers.get("x-ratelimit-reset")) * 1000;
  const hold = (until: number, reserved = false): Hold => {
    const usual = url.host === "store.steampowered.com" ? 5 * MINUTE_MS : MINUTE_MS;
    return { until: until >= now ? Math.min(until, now + DAY_MS) : now + usual, reserved };
  };
  if (retryAfter && [403, 429, 503].includes(status)) {
    return hold(/^\d+$/.test(retryAfter) ? now + Number(retryAfter) * 1000 : Date.parse(retryAfter));
  }
  if (remaining === 0) return hold(reset);
  if (status === 429) return hold(0);
  return isGitHubCore(url) && remaining <= RESERVED_GITHUB_CALLS ? hold(reset, true) : null;
}

/** A service's request to wait. Retrying sooner cannot help. */
export class RateLimited extends FunfaError {
  readonly until: number;

  constructor(host: string, until: number, signedIn: boolean) {
    const clock = new Date(Math.ceil(until / MINUTE_MS) * MINUTE_MS).toTimeString().slice(0, 5);
    const wait = formatDuration(Math.max(1000, until - Date.now()));
    super("network", `${host} has reached its rate limit for now. Try again in ${wait}, at ${clock}.`, {
      next: host === "api.github.com" && !signedIn ? "Setting GITHUB_TOKEN raises the limit." : undefined,
    });
    this.until = until;
  }
}

/** One allowance of one service. What the service said of it is kept on disk, so that later runs wait too. */
export function allowance(cache: Cache, url: URL, signedIn: boolean) {
  const key = `limit ${url.host} ${isGitHubCore(url)} ${signedIn}`;
  return {
    refusal(mayUseReserve: boolean): RateLimited | null {
      const hold = cache.read<Hold>(key);
      const left = hold ? hold.until - Date.now() : 0;
      if (!hold || left <= 0 || left > DAY_MS || (hold.reserved && mayUseReserve)) return null;
      return new RateLimited(url.host, hold.until, signedIn);
    },
    /** Notes what a reply says of the limit, and gives an error when the reply was a refusal for it. */
    note(response: Response): RateLimited | null {
      const hold = holdAskedBy(response, url, Date.now());
      if (!hold) return null;
      cache.write(key, hold);
      const refused = !hold.reserved && [403, 429, 503].includes(response.status);
      return refused ? new RateLimited(url.host, hold.until, signedIn) : null;
    },
  };
}
