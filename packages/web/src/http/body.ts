import { FunfaError } from "@funfa/plan/error";
import { formatBytes } from "@funfa/plan/units";
import { Effect } from "effect";
import { CHECK_CONNECTION, limitedTo, type Reply } from "./client.ts";

const BODY_SECONDS = 30;

export function badStatus({ url, response }: Reply): FunfaError {
  const message =
    response.headers.get("cf-mitigated") === "challenge"
      ? `${url.host} answers only browsers from this network.`
      : `${url.host} answered with an error (HTTP ${response.status}).`;
  return new FunfaError("network", message);
}

export const tooLarge = (host: string, mostBytes: number): FunfaError =>
  new FunfaError("network", `${host} sent more than the ${formatBytes(mostBytes)} that funfa accepts.`);

/** The whole body. The limit counts bytes after decompression. */
export function readBytes({ url, response }: Reply, mostBytes: number): Effect.Effect<Uint8Array, FunfaError> {
  const read = async (): Promise<Uint8Array> => {
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    for await (const chunk of response.body ?? []) {
      bytes += chunk.length;
      if (bytes > mostBytes) throw tooLarge(url.host, mostBytes);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  };
  const dropped = (cause: unknown): FunfaError =>
    cause instanceof FunfaError
      ? cause
      : new FunfaError("network", `The reply from ${url.host} was cut short.`, { next: CHECK_CONNECTION });
  return Effect.tryPromise({ try: read, catch: dropped }).pipe(limitedTo(BODY_SECONDS, url.host));
}

export const readText = (reply: Reply, mostBytes: number): Effect.Effect<string, FunfaError> =>
  Effect.map(readBytes(reply, mostBytes), (bytes) => new TextDecoder().decode(bytes));
