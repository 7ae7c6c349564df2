import { explain, type FunfaError } from "@funfa/plan/error";
import type { Emit } from "@funfa/plan/event";
import { Effect } from "effect";
import type { Chunks } from "../archive/decompress.ts";

const PROGRESS_MS = 100;

/** `work` must look at `signal` before it writes: after Ctrl-C, its staging folder is removed under it. */
export const streaming = <A>(doing: string, work: (signal: AbortSignal) => Promise<A>): Effect.Effect<A, FunfaError> =>
  Effect.tryPromise({ try: work, catch: (cause) => explain(cause, doing) });

export async function* withProgress(chunks: Chunks, emit: Emit, text: string, totalBytes: number | null): Chunks {
  let [doneBytes, toldAt] = [0, Number.NEGATIVE_INFINITY];
  for await (const chunk of chunks) {
    doneBytes += chunk.length;
    if (performance.now() - toldAt >= PROGRESS_MS || doneBytes === totalBytes) {
      toldAt = performance.now();
      emit({ type: "progress", text, doneBytes, totalBytes });
    }
    yield chunk;
  }
}
