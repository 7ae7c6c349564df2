import { decode } from "@funfa/files/read";
import type { LogLine } from "@funfa/plan/evidence";

/** A longer line is cut to this much before and after its sign. */
const BYTES_BEFORE = 400;
const BYTES_AFTER = 600;
export const LINE_BYTES = BYTES_BEFORE + BYTES_AFTER;
/** Each sign has room of its own, so that a flood of one cannot crowd out another. */
export const LINES_PER_SIGN = 64;
/** Lines that differ only in their numbers, such as addresses, share a shape. */
const LINES_PER_SHAPE = 8;

const [PLAIN, BREAK, NUMBER, SEPARATOR] = [0, 1, 2, 3];
const KINDS = new Uint8Array(256).fill(PLAIN);
for (const byte of Buffer.from("\n\r\0")) KINDS[byte] = BREAK;
for (const byte of Buffer.from("0123456789abcdefABCDEF")) KINDS[byte] = NUMBER;
for (const byte of Buffer.from(".:-")) KINDS[byte] = SEPARATOR;
const [OPEN, CLOSE, COLON] = Buffer.from("[]:");

/** Drops colours and control characters. `Bun.stripANSI` would let a stray escape in junk swallow the words after it. */
export const readableLine = (text: string): string =>
  text.replace(/\p{Cc}(\[[\d;]{1,16}m)?/gu, (_, colour) => (colour ? "" : " ")).trim();

/** Where the words start, after Steam's `[date time]` or Wine's `seconds:process:thread:`. */
function afterTime(bytes: Buffer, start: number, end: number): number {
  let words = start;
  if (bytes[start] === OPEN && KINDS[bytes[start + 1] ?? 0] === NUMBER) {
    for (let at = start; at < Math.min(end, start + 32) && words === start; at++) if (bytes[at] === CLOSE) words = at;
    return words;
  }
  for (let at = start; at < end && (KINDS[bytes[at] ?? 0] ?? PLAIN) >= NUMBER; at++) {
    if (bytes[at] === COLON) words = at;
  }
  return words;
}

/** Collects the distinct lines around signs. A flood costs one pass over each line, and no memory. */
export class KeptLines {
  /** In the log's order. */
  readonly lines: LogLine[] = [];
  private readonly byShape = new Map<number, Map<number, LogLine>>();
  private readonly perSign: Uint16Array;
  /** The line of the last sign, as positions in the file. It often holds the next sign too. */
  private readonly last = { start: -1, end: -1, settled: -1, shape: 0, exact: 0, counted: false };

  constructor(signs: number) {
    this.perSign = new Uint16Array(signs);
  }

  /**
   * Notes the sign at `offset` in `bytes`, which start at `base` in the file and reach LINE_BYTES to either side of it.
   * `room` multiplies the limits.
   */
  add(bytes: Buffer, base: number, offset: number, sign: number, room: number): void {
    const { last } = this;
    if (base + offset < last.start || base + offset >= last.settled) this.measure(bytes, base, offset);
    if (last.counted) return;
    const alike = this.byShape.get(last.shape);
    const known = alike?.get(last.exact);
    if (known) {
      known.count++;
      last.counted = true;
      return;
    }
    const kept = this.perSign[sign] ?? 0;
    if (kept >= LINES_PER_SIGN * room || (kept > 0 && (alike?.size ?? 0) >= LINES_PER_SHAPE * room)) return;
    const line = {
      text: readableLine(decode(bytes.subarray(Math.max(0, last.start - base), last.end - base))),
      count: 1,
    };
    this.byShape.set(last.shape, (alike ?? new Map()).set(last.exact, line));
    this.lines.push(line);
    this.perSign[sign] = kept + 1;
    last.counted = true;
  }

  private measure(bytes: Buffer, base: number, offset: number): void {
    const earliest = Math.max(0, offset - BYTES_BEFORE);
    const latest = Math.min(bytes.length, offset + BYTES_AFTER);
    let start = offset;
    while (start > earliest && KINDS[bytes[start - 1] ?? 0] !== BREAK) start--;
    let end = afterTime(bytes, start, offset);
    let shape = 0;
    let exact = 0;
    for (; end < latest; end++) {
      const byte = bytes[end] ?? 0;
      const kind = KINDS[byte];
      if (kind === BREAK) break;
      exact = (Math.imul(exact, 131) + byte) | 0;
      if (kind !== NUMBER) shape = (Math.imul(shape, 131) + byte) | 0;
    }
    const { last } = this;
    last.start = base + start;
    last.end = base + end;
    // A sign near the cut end of a long line gets a stretch of its own, with the words that follow it.
    last.settled = base + (end === offset + BYTES_AFTER ? offset + BYTES_AFTER / 2 : end);
    last.shape = shape;
    last.exact = exact;
    last.counted = false;
  }
}
