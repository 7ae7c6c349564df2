import { writeSync } from "node:fs";

export type Stream = "stdout" | "stderr";

let unfinishedLine = false;

export const DESCRIPTORS = { stdout: 1, stderr: 2 };

/** Why stdout could not be written, when it could not. */
export let stdoutFault: unknown;

/** Blocks until all is written, so that exiting at once loses nothing. Never throws, as that could stop a change halfway. */
function send(stream: Stream, text: string): void {
  for (let bytes = Buffer.from(text); bytes.length > 0; ) {
    try {
      bytes = bytes.subarray(writeSync(DESCRIPTORS[stream], bytes));
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === "EAGAIN") {
        Bun.sleepSync(1);
        continue;
      }
      const readerHasGone = code === "EPIPE" || code === "EIO";
      if (stream === "stdout" && !readerHasGone) stdoutFault ??= error;
      return;
    }
  }
}

/** Replaces the line on stderr that shows what funfa is busy with. "" removes it. */
export function writeStatus(text: string): void {
  if (text || unfinishedLine) send("stderr", `\r\x1b[2K${text}`);
  unfinishedLine = text !== "";
}

export function write(stream: Stream, text: string): void {
  writeStatus("");
  send(stream, text);
}

// JSON leaves C1 controls and bidi marks as they are, and the document may well land on a terminal.
const UNSAFE_IN_JSON = /[\u007f-\u009f\u061c\u200b-\u200f\u2028-\u202e\u2060-\u2069]/g;

const ITEMS_PER_WRITE = 100;

/** What `JSON.stringify` gives with an indent of 2, in pieces: thousands of games at once would take too much memory. */
function* jsonPieces(document: object): Generator<string> {
  const member = (key: string, value: unknown): string => JSON.stringify({ [key]: value }, null, 2).slice(1, -2);
  let before = "{";
  for (const [key, value] of Object.entries(document).filter(([, each]) => each !== undefined)) {
    if (!Array.isArray(value) || value.length <= ITEMS_PER_WRITE) yield before + member(key, value);
    else {
      for (let at = 0; at < value.length; at += ITEMS_PER_WRITE) {
        const text = member(key, value.slice(at, at + ITEMS_PER_WRITE)).slice(0, -"\n  ]".length);
        yield at === 0 ? before + text : `,${text.slice(text.indexOf("[\n") + 1)}`;
      }
      yield "\n  ]";
    }
    before = ",";
  }
  yield "\n}\n";
}

let hasPrintedJson = false;

/** Only the first document is printed: a failure after it is told on stderr alone. */
export function printJson(document: unknown): void {
  if (hasPrintedJson) return;
  hasPrintedJson = true;
  const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  for (const piece of jsonPieces(document as object)) write("stdout", piece.replace(UNSAFE_IN_JSON, escaped));
}
