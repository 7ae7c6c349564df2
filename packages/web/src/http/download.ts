import { setTimeout as sleep } from "node:timers/promises";
import { FunfaError } from "@funfa/plan/error";
import { formatBytes, GB } from "@funfa/plan/units";
import { Effect, Result, Scope } from "effect";
import type { Download } from "../web.ts";
import { badStatus, tooLarge } from "./body.ts";
import { type Call, CHECK_CONNECTION, type Http, type Reply } from "./client.ts";
import { RateLimited } from "./rate-limits.ts";

const LARGEST_DOWNLOAD = 8 * GB;
const STALL_MS = 30_000;
/** Pauses before each try in a row that gains nothing: long enough for Wi-Fi to come back. */
const PAUSES_MS = [0, 250, 500, 1000, 2000, 4000, 8000];
/** A server that answers but sends nothing new will not get better. */
const MOST_FRUITLESS_REPLIES = 3;

/** Yields what arrives, and returns whether the body ended properly. */
async function* received(response: Response, stallMs: number): AsyncGenerator<Uint8Array, boolean> {
  const reader = response.body?.getReader();
  if (!reader) return true;
  const cancel = (): Promise<void> => reader.cancel().catch(() => {});
  let stalled = false;
  try {
    for (;;) {
      const timer = setTimeout(() => {
        stalled = true;
        cancel();
      }, stallMs);
      const next = await reader.read().catch(() => null);
      clearTimeout(timer);
      if (!next || next.done) return next !== null && !stalled;
      yield next.value;
    }
  } finally {
    cancel();
  }
}

const lengthOf = ({ headers }: Response): number | null => {
  const length = headers.get("content-length");
  return length === null ? null : Number(length);
};

/** Where in the file a reply starts, and the file's size. A server may ignore a range and send it all. */
function extentOf(response: Response): { start: number; total: number | null } | null {
  if (response.status === 200) return { start: 0, total: lengthOf(response) };
  const range = /^bytes (\d+)-\d+\/(\d+)$/.exec(response.headers.get("content-range") ?? "");
  return response.status === 206 && range ? { start: Number(range[1]), total: Number(range[2]) } : null;
}

/** Streams a file at the reader's pace, and carries on from where a connection dropped. */
export const download = Effect.fnUntraced(function* (
  http: Http,
  { listedBytes = 0, ...request }: Omit<Call, "raw" | "headers"> & { listedBytes?: number },
  stallMs = STALL_MS,
): Effect.fn.Return<Download, FunfaError, Scope.Scope> {
  const scope = yield* Effect.scope;
  const signal = yield* Effect.abortSignal;
  const first = yield* http.open({ ...request, raw: true });
  const { host } = first.url;
  if (first.response.status !== 200) return yield* Effect.fail(badStatus(first));
  const etag = first.response.headers.get("etag");
  let totalBytes = lengthOf(first.response);
  if (totalBytes !== null && totalBytes > LARGEST_DOWNLOAD) return yield* Effect.fail(tooLarge(host, LARGEST_DOWNLOAD));

  /** Starts from the first URL again, as the signed address behind it expires. Null when it cannot be reached. */
  async function reopen(from: number): Promise<Reply | null> {
    const opening = http.open({ ...request, raw: true, headers: { range: `bytes=${from}-` } });
    const result = await Effect.runPromise(opening.pipe(Scope.provide(scope), Effect.result), { signal });
    if (Result.isSuccess(result)) return result.success;
    if (result.failure instanceof RateLimited || result.failure.code !== "network") throw result.failure;
    return null;
  }

  function checkSameFile(response: Response, total: number | null, done: number): void {
    const etagNow = response.headers.get("etag");
    const isOtherSize = total !== null && (total < done || total !== (totalBytes ?? total));
    if (isOtherSize || (etag && etagNow && etagNow !== etag)) {
      throw new FunfaError("network", `The file on ${host} changed during the download.`, { next: "Try again." });
    }
    totalBytes ??= total;
  }

  async function* body(): AsyncGenerator<Uint8Array> {
    let reply: Reply | null = first;
    let done = 0;
    let tries = 0;
    let fruitless = 0;
    for (;;) {
      const before = done;
      const extent = reply && extentOf(reply.response);
      if (reply && extent && extent.start <= done) {
        checkSameFile(reply.response, extent.total, done);
        const chunks = received(reply.response, stallMs);
        let position = extent.start;
        let next = await chunks.next();
        for (; !next.done; next = await chunks.next()) {
          const fresh = next.value.subarray(Math.min(next.value.length, done - position));
          position += next.value.length;
          done += fresh.length;
          if (done > LARGEST_DOWNLOAD) throw tooLarge(host, LARGEST_DOWNLOAD);
          if (fresh.length > 0) yield fresh;
        }
        const looksWhole = next.value && position === done && (done >= listedBytes || done === before);
        if (totalBytes === null ? looksWhole : done === totalBytes) return;
      }
      [tries, fruitless] = done > before ? [0, 0] : [tries + 1, fruitless + (reply ? 1 : 0)];
      const pause = PAUSES_MS[tries];
      if (pause === undefined || fruitless >= MOST_FRUITLESS_REPLIES) {
        const got = formatBytes(done) + (totalBytes === null ? "" : ` of ${formatBytes(totalBytes)}`);
        const message = `The download from ${host} was cut short at ${got}, and could not be resumed.`;
        throw new FunfaError("network", message, { next: CHECK_CONNECTION });
      }
      await sleep(pause, undefined, { signal });
      reply = await reopen(done);
    }
  }

  return { totalBytes, body: body() };
});
