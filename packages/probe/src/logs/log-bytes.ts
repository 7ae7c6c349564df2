import { MB } from "@funfa/plan/units";

/** A log, or parts of one, read piece by piece. */
export interface LogBytes {
  size: number;
  /** Fills `buffer` from `position`, and returns the part that there were bytes for. */
  read(buffer: Buffer, position: number): Buffer;
}

/** Long work on a log, which yields the number of bytes that it has passed. */
export type Search<Found> = Generator<number, Found>;

export type Stretch = [start: number, end: number];

/** Small enough to stay in the processor's cache. */
export const CHUNK_BYTES = MB / 4;
/** Chunks overlap by this much, so that whatever is found in one is seen with the line around it. */
export const MARGIN_BYTES = 1024;
const PADDING_BYTES = 3;

export const bytesAt = (log: LogBytes, position: number, length: number): Buffer =>
  log.read(Buffer.allocUnsafe(Math.min(length, log.size)), position);

/** These stretches of `log`, as one log. */
export function joined(log: LogBytes, stretches: Stretch[]): LogBytes {
  return {
    size: stretches.reduce((sum, [start, end]) => sum + end - start, 0),
    read(buffer, position) {
      let filled = 0;
      let skip = position;
      for (const [start, end] of stretches) {
        const wanted = Math.min(end - start - skip, buffer.length - filled);
        if (wanted > 0) filled += log.read(buffer.subarray(filled, filled + wanted), start + skip).length;
        skip = Math.max(0, skip - (end - start));
      }
      return buffer.subarray(0, filled);
    },
  };
}

export interface Chunk {
  /** With its margins, then three zeros, so that four bytes can be read at any place. The next chunk overwrites it. */
  bytes: Buffer;
  /** Where `bytes` starts in the log. */
  base: number;
  /** The offsets in `bytes` that are this chunk's own. */
  from: number;
  to: number;
}

export function* chunksOf(log: LogBytes, order: "forwards" | "backwards" = "forwards"): Generator<Chunk> {
  const buffer = Buffer.allocUnsafe(Math.min(log.size, CHUNK_BYTES + 2 * MARGIN_BYTES) + PADDING_BYTES);
  const count = Math.ceil(log.size / CHUNK_BYTES);
  for (let index = 0; index < count; index++) {
    const start = CHUNK_BYTES * (order === "forwards" ? index : count - 1 - index);
    const base = Math.max(0, start - MARGIN_BYTES);
    const { length } = log.read(buffer.subarray(0, -PADDING_BYTES), base);
    const bytes = buffer.fill(0, length, length + PADDING_BYTES).subarray(0, length + PADDING_BYTES);
    yield { bytes, base, from: start - base, to: start - base + CHUNK_BYTES };
  }
}
