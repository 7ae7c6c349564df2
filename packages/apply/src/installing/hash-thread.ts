import { MB } from "@funfa/plan/units";

const SLOTS = 4;
const SLOT_BYTES = MB / 2;

/** As text, so that the compiled binary needs no second entry point. It answers every message, in order. */
const THREAD = `
let hashers;
onmessage = ({ data: { algorithms, bytes, isLast } }) => {
  hashers ??= algorithms.map((algorithm) => new Bun.CryptoHasher(algorithm));
  for (const hasher of hashers) hasher.update(bytes);
  postMessage(isLast ? hashers.map((hasher) => hasher.digest("hex")) : []);
};`;

export interface HashThread extends Disposable {
  /** Waits only while the thread is a few slots behind. */
  update(chunk: Uint8Array): Promise<void>;
  /** In the order of the algorithms. */
  finish(): Promise<string[]>;
}

/** Hashing takes as long as writing the files, and on the same thread the decompressor would wait for both. */
export function startHashThread(algorithms: readonly string[]): HashThread {
  const worker = new Worker(URL.createObjectURL(new Blob([THREAD])), { smol: true, env: {} });
  const failure = new Promise<never>((_, reject) => worker.addEventListener("error", reject));
  failure.catch(() => {});
  const waiting: ((hashes: string[]) => void)[] = [];
  worker.addEventListener("message", ({ data }) => waiting.shift()?.(data));

  const ring = new Uint8Array(new SharedArrayBuffer(SLOTS * SLOT_BYTES));
  const answers: Promise<string[]>[] = [];
  let [slot, filled] = [0, 0];
  const send = (isLast: boolean): Promise<string[]> => {
    worker.postMessage({ algorithms, bytes: ring.subarray(slot * SLOT_BYTES, slot * SLOT_BYTES + filled), isLast });
    return new Promise((resolve) => waiting.push(resolve));
  };

  return {
    async update(chunk) {
      for (let at = 0; at < chunk.length; ) {
        const piece = chunk.subarray(at, at + SLOT_BYTES - filled);
        ring.set(piece, slot * SLOT_BYTES + filled);
        at += piece.length;
        filled += piece.length;
        if (filled < SLOT_BYTES) return;
        answers[slot] = send(false);
        [slot, filled] = [(slot + 1) % SLOTS, 0];
        await Promise.race([answers[slot], failure]);
      }
    },
    finish: () => Promise.race([send(true), failure]),
    [Symbol.dispose]: () => worker.terminate(),
  };
}
