import { decode } from "@funfa/files/read";
import type { Emit } from "@funfa/plan/event";
import type { Log, LogLine } from "@funfa/plan/evidence";
import { MB } from "@funfa/plan/units";
import { Effect } from "effect";
import { KeptLines, LINE_BYTES, readableLine } from "./kept-lines.ts";
import { bytesAt, CHUNK_BYTES, chunksOf, type LogBytes } from "./log-bytes.ts";
import { makeSignFinder } from "./sign-finder.ts";

export type Scanned = Pick<Log, "header" | "headerOnly" | "lines" | "tail">;

const HEADER_BYTES = 16_384;
const TAIL_BYTES = 65_536;
const SAMPLE_BYTES = 65_536;
const TAIL_LINES = 20;
const PROGRESS_FROM_BYTES = 32 * MB;
const LARGE_BYTES = 4 * MB;
const RULE = /^={10,}$/;

function readHeader(log: LogBytes): Pick<Log, "header" | "headerOnly"> {
  const [first = "", ...lines] = decode(bytesAt(log, 0, HEADER_BYTES)).split("\n");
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
  const lines = decode(bytesAt(log, start, TAIL_BYTES)).split(/[\n\r\0]+/);
  const tail: string[] = [];
  for (const line of lines.slice(start > 0 && lines.length > 2 ? 1 : 0).reverse()) {
    const text = line.includes("trace:") ? "" : readableLine(line.slice(-LINE_BYTES));
    if (text && text !== tail[0] && tail.unshift(text) === TAIL_LINES) break;
  }
  return tail;
}

const PAUSE_EVERY_MS = 40;

/** Gives a step for long loops: now and then it shows progress, and makes way for the terminal and Ctrl-C. */
export function pacer(
  log: LogBytes,
  showProgress: (doneBytes: number) => void,
): (doneBytes: number) => Effect.Effect<void> {
  let pausedAt = performance.now();
  return (doneBytes) => {
    if (log.size <= LARGE_BYTES || performance.now() - pausedAt <= PAUSE_EVERY_MS) return Effect.void;
    showProgress(doneBytes);
    pausedAt = performance.now();
    return Effect.yieldNow;
  };
}

const findLines = Effect.fnUntraced(function* (
  log: LogBytes,
  signs: readonly string[],
  onProgress: (doneBytes: number) => void,
): Effect.fn.Return<LogLine[]> {
  const kept = new KeptLines(signs.length);
  const isLarge = log.size > LARGE_BYTES;
  const find = makeSignFinder(signs, isLarge ? bytesAt(log, Math.floor(log.size / 2), SAMPLE_BYTES) : null);
  const pace = pacer(log, onProgress);
  for (const { bytes, base, from, to } of chunksOf(log)) {
    // What ended the game is at the end, so the limits leave room for it.
    const room = base > 0 && base + to + CHUNK_BYTES >= log.size ? 2 : 1;
    find(bytes, (offset, sign) => {
      if (offset >= from && offset < to) kept.add(bytes, base, offset, sign, room);
    });
    yield* pace(base);
  }
  return kept.lines;
});

/** Says how far the work on a log has come, when the log is large enough to make someone wait. */
export const progressOf =
  (log: LogBytes, text: string, emit: Emit) =>
  (doneBytes: number): void => {
    if (log.size >= PROGRESS_FROM_BYTES) emit({ type: "progress", text, doneBytes, totalBytes: log.size });
  };

/** Keeps what matters of a log of any size, in constant memory. It pauses for the terminal and for Ctrl-C. */
export const scanLog = Effect.fnUntraced(function* (
  log: LogBytes,
  { name, signs, emit }: { name: string; signs: readonly string[]; emit: Emit },
): Effect.fn.Return<Scanned> {
  const showProgress = progressOf(log, `Reading ${name}`, emit);
  showProgress(0);
  const lines = yield* findLines(log, [...new Set(signs)].filter(Boolean), showProgress);
  showProgress(log.size);
  return { ...readHeader(log), lines, tail: readTail(log) };
});
