import type { Emit } from "@funfa/plan/event";
import type { Log, LogLine } from "@funfa/plan/evidence";
import { GB, MB } from "@funfa/plan/units";
import { Effect } from "effect";
import { decode } from "../files.ts";
import { KeptLines, LINE_BYTES, readableLine } from "./kept-lines.ts";
import { makeSignFinder, type SignFinder } from "./sign-finder.ts";

/** A log's bytes, on disk or in memory. */
export interface LogBytes {
  size: number;
  /** Fills `buffer` from `position`, and returns the part that there were bytes for. */
  read(buffer: Buffer, position: number): Buffer;
}

export type Scanned = Pick<Log, "header" | "headerOnly" | "lines" | "tail" | "skippedBytes">;

/** Past this size, only the first and the last half of it are read. */
export const MOST_BYTES = 2 * GB;
export const CHUNK_BYTES = MB / 4;
const HEADER_BYTES = 16_384;
const TAIL_BYTES = 65_536;
const TAIL_LINES = 20;
const PROGRESS_FROM_BYTES = 32 * MB;
const PAUSE_EVERY_MS = 40;
const RULE = /^={10,}$/;

const textAt = (log: LogBytes, position: number, length: number): string =>
  decode(log.read(Buffer.allocUnsafe(Math.min(length, log.size)), position));

function readHeader(log: LogBytes): Pick<Log, "header" | "headerOnly"> {
  const [first = "", ...lines] = textAt(log, 0, HEADER_BYTES).split("\n");
  if (!RULE.test(first.trim())) return { header: {}, headerOnly: false };
  const closing = lines.findIndex((line) => RULE.test(line.trim()));
  const fields = lines.slice(0, closing < 0 ? 32 : closing).flatMap((line) => {
    const [, name, value = ""] = readableLine(line).match(/^([a-z][\w -]{0,40}): (.*)/is) ?? [];
    return name && name !== "PATH" ? [[name, value.slice(0, LINE_BYTES)]] : [];
  });
  const body = closing < 0 ? lines.slice(fields.length) : lines.slice(closing + 1);
  return { header: Object.fromEntries(fields), headerOnly: log.size <= HEADER_BYTES && body.join("").trim() === "" };
}

function readTail(log: LogBytes): string[] {
  const start = Math.max(0, log.size - TAIL_BYTES);
  const lines = textAt(log, start, TAIL_BYTES).split(/[\n\r\0]+/);
  const tail: string[] = [];
  for (const line of lines.slice(start > 0 && lines.length > 2 ? 1 : 0).reverse()) {
    const text = line.includes("trace:") ? "" : readableLine(line.slice(-LINE_BYTES));
    if (text && text !== tail[0] && tail.unshift(text) === TAIL_LINES) break;
  }
  return tail;
}

function* chunkStarts(size: number): Generator<number> {
  for (let start = 0; start < size; start += CHUNK_BYTES) {
    if (start === MOST_BYTES / 2 && size > MOST_BYTES) start = size - MOST_BYTES / 2;
    yield start;
  }
}

const findLines = Effect.fnUntraced(function* (
  log: LogBytes,
  signs: readonly string[],
  onProgress: (doneBytes: number) => void,
): Effect.fn.Return<LogLine[]> {
  const kept = new KeptLines(signs.length);
  // Chunks overlap, so that every sign is seen with the whole of its line.
  const buffer = Buffer.allocUnsafe(Math.min(log.size, CHUNK_BYTES) + 2 * LINE_BYTES + 3);
  const isLarge = log.size > 4 * MB;
  const sample = isLarge ? log.read(buffer, Math.floor(log.size / 2)) : null;
  const find: SignFinder = makeSignFinder(signs, sample);
  let done = 0;
  let pausedAt = performance.now();
  for (const start of chunkStarts(log.size)) {
    const base = Math.max(0, start - LINE_BYTES);
    const { length } = log.read(buffer.subarray(0, -3), base);
    const bytes = buffer.fill(0, length, length + 3).subarray(0, length + 3);
    const [from, to] = [start - base, start - base + CHUNK_BYTES];
    // What ended the game is at the end, so the limits leave room for it.
    const room = start > 0 && start + 2 * CHUNK_BYTES >= log.size ? 2 : 1;
    find(bytes, (offset, sign) => {
      if (offset >= from && offset < to) kept.add(bytes, base, offset, sign, room);
    });
    done += CHUNK_BYTES;
    if (isLarge && performance.now() - pausedAt > PAUSE_EVERY_MS) {
      onProgress(done);
      yield* Effect.yieldNow;
      pausedAt = performance.now();
    }
  }
  return kept.lines;
});

/** Keeps what matters of a log of any size, in constant memory. It pauses for the terminal and for Ctrl-C. */
export const scanLog = Effect.fnUntraced(function* (
  log: LogBytes,
  { name, signs, emit }: { name: string; signs: readonly string[]; emit: Emit },
): Effect.fn.Return<Scanned> {
  const totalBytes = Math.min(log.size, MOST_BYTES);
  const showProgress = (done: number): void => {
    if (totalBytes < PROGRESS_FROM_BYTES) return;
    emit({ type: "progress", text: `Reading ${name}`, doneBytes: Math.min(done, totalBytes), totalBytes });
  };
  showProgress(0);
  const lines = yield* findLines(log, [...new Set(signs)].filter(Boolean), showProgress);
  showProgress(totalBytes);
  return { ...readHeader(log), lines, tail: readTail(log), skippedBytes: log.size - totalBytes };
});

export const inMemory = (bytes: Buffer): LogBytes => ({
  size: bytes.length,
  read: (buffer, position) => buffer.subarray(0, bytes.copy(buffer, 0, position)),
});
