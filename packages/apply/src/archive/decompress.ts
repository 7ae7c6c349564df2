import { spawn } from "node:child_process";
import { type Duplex, Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { constants, createGunzip, createZstdDecompress } from "node:zlib";
import { FunfaError, messageOf } from "@funfa/plan/error";
import type { Places } from "@funfa/plan/places";
import { MB } from "@funfa/plan/units";
import { findProgram } from "../find-program.ts";

export type Chunks = AsyncIterable<Uint8Array>;
export type Compression = "gz" | "zst" | "xz";

/** Large enough that the decompressor's thread works on while this one writes. Larger only costs memory. */
const STREAM = { chunkSize: MB / 2, highWaterMark: MB };
/** Left to itself, the runtime lets spent chunks pile up. */
const COLLECT_BYTES = 8 * MB;
const MOST_ZSTD_WINDOW_BITS = 27;

export const damagedArchive = (why: string): FunfaError =>
  new FunfaError("failed", `The archive is damaged: ${why.replace(/\.$/, "")}.`, { next: "Download it again." });

/** Looked for before a download starts. */
export function findXz(places: Places): string {
  const xz = findProgram(places, "xz");
  if (xz) return xz;
  throw new FunfaError("failed", "This archive needs the xz program, which is not installed.", {
    next: "Install your system's xz (or xz-utils) package and try again.",
  });
}

async function* throughZlib(chunks: Chunks, stream: Duplex): Chunks {
  pipeline(Readable.from(chunks, { highWaterMark: 1 }), stream).catch(() => {});
  let uncollected = 0;
  try {
    for await (const chunk of stream) {
      yield chunk;
      uncollected += chunk.length;
      if (uncollected < COLLECT_BYTES) continue;
      uncollected = 0;
      Bun.gc(false);
    }
  } catch (cause) {
    throw cause instanceof FunfaError ? cause : damagedArchive(messageOf(cause));
  }
}

async function* throughXz(chunks: Chunks, xz: string): Chunks {
  const child = spawn(xz, ["--decompress", "--stdout", "--memlimit=1GiB"], { env: {} });
  const ended = new Promise((resolve) => child.once("close", resolve).once("error", resolve));
  let complaint = "";
  child.stderr.on("data", (text) => {
    complaint = `${complaint}${text}`.slice(-300);
  });
  const fed = pipeline(Readable.from(chunks, { highWaterMark: 1 }), child.stdin).catch((cause) => cause);
  try {
    yield* child.stdout;
    const [code, failure] = await Promise.all([ended, fed]);
    if (failure instanceof FunfaError) throw failure;
    if (code !== 0) throw damagedArchive(complaint.trim().split(": ").at(-1) || "xz could not read it");
  } finally {
    child.kill("SIGKILL");
  }
}

/** Throws when the input is damaged or cut short, and passes on the input's own failure. */
export function decompress(chunks: Chunks, compression: Compression, places: Places): Chunks {
  if (compression === "xz") return throughXz(chunks, findXz(places));
  if (compression === "gz") return throughZlib(chunks, createGunzip(STREAM));
  const params = { [constants.ZSTD_d_windowLogMax]: MOST_ZSTD_WINDOW_BITS };
  return throughZlib(chunks, createZstdDecompress({ ...STREAM, params }));
}
