import { FunfaError } from "@funfa/plan/error";
import { once } from "@funfa/plan/once";
import type { StepFact } from "@funfa/plan/step-facts";
import type { Release, Web } from "@funfa/web/web";
import { Effect } from "effect";
import type { Chunks } from "../archive/decompress.ts";
import { type Asset, stemOf } from "./assets.ts";
import { startHashThread } from "./hash-thread.ts";
import { streaming } from "./streaming.ts";

export interface Digest {
  algorithm: "sha256" | "sha512";
  hex: string;
  /** As in "does not match <source>". */
  source: string;
}

const LARGEST_CHECKSUM_FILE = 64 * 1024;
const HEX_DIGITS = { sha256: 64, sha512: 128 };

export const UNVERIFIED: StepFact = {
  label: "Mind",
  value: "its makers publish no checksum, so funfa cannot tell whether the file that arrives is theirs",
};

async function startOf(body: Chunks): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of body) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > LARGEST_CHECKSUM_FILE) break;
  }
  return new TextDecoder().decode(bytes);
}

/** `text` is what `sha512sum` prints, or a bare hash. */
function hashFor(name: string, text: string): string | undefined {
  const lines = text.split("\n").map((line) => line.trim().split(/\s+/));
  return lines.find(([hex, file = name]) => hex && file.split(/[*/]/).at(-1) === name)?.[0]?.toLowerCase();
}

const fromFile = Effect.fnUntraced(function* (web: Web, file: Asset, name: string, algorithm: Digest["algorithm"]) {
  const text = yield* web.download(file.url).pipe(
    Effect.flatMap(({ body }) => streaming(`read ${file.name}`, () => startOf(body))),
    Effect.scoped,
    Effect.mapError(({ code, message, next }) => {
      return new FunfaError(code, `The checksum of ${name} could not be fetched. ${message}`, { next });
    }),
  );
  const hex = hashFor(name, text);
  if (hex?.length === HEX_DIGITS[algorithm] && /^[\da-f]+$/.test(hex)) {
    return { algorithm, hex, source: `the checksum in ${file.name}` };
  }
  return yield* Effect.fail(new FunfaError("failed", `${file.name} holds no checksum for ${name}.`));
});

/** Every digest that a release publishes for an asset. One that is listed and cannot be had is a failure. */
export const publishedDigests = Effect.fnUntraced(function* (
  web: Web,
  { assets }: Release,
  { name, sha256 }: Asset,
): Effect.fn.Return<Digest[], FunfaError> {
  const digests: Digest[] = sha256
    ? [{ algorithm: "sha256", hex: sha256, source: "the checksum that GitHub lists" }]
    : [];
  for (const algorithm of ["sha512", "sha256"] as const) {
    const names = [name, stemOf(name)].flatMap((stem) => [`${stem}.${algorithm}sum`, `${stem}.${algorithm}`]);
    const file = assets.find((asset) => names.includes(asset.name));
    if (file) digests.push(yield* fromFile(web, file, name, algorithm));
  }
  return digests;
});

/**
 * Gives what `read` made of the chunks, if every digest matches all of them. `read` may stop early: a decompressor
 * does, at the end of its data, whatever follows.
 */
export async function readVerified<A>(
  chunks: Chunks,
  name: string,
  digests: readonly Digest[],
  read: (chunks: Chunks) => Promise<A>,
): Promise<A> {
  using thread = startHashThread(digests.map(({ algorithm }) => algorithm));
  const finish = once(thread.finish);
  const check = async (): Promise<void> => {
    const found = await finish();
    const wrong = digests.find(({ hex }, at) => found[at] !== hex);
    if (!wrong) return;
    const message = `${name} does not match ${wrong.source}, so it was thrown away.`;
    throw new FunfaError("failed", message, { next: "Try again later." });
  };
  const hashed = (async function* () {
    for await (const chunk of chunks) {
      await thread.update(chunk);
      yield chunk;
    }
    // A mismatch says more than what `read` would make of a short file.
    await check();
  })();
  const result = await read({ [Symbol.asyncIterator]: () => ({ next: () => hashed.next() }) });
  while (!(await hashed.next()).done);
  await check();
  return result;
}
