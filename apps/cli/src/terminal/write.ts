import { writeSync } from "node:fs";

export type Stream = "stdout" | "stderr";

let unfinishedLine = false;

export const DESCRIPTORS = { stdout: 1, stderr: 2 };

/** Blocks until all is written, so that exiting at once loses nothing. */
function send(stream: Stream, text: string): void {
  for (let bytes = Buffer.from(text); bytes.length > 0; ) {
    try {
      bytes = bytes.subarray(writeSync(DESCRIPTORS[stream], bytes));
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      // A reader that has gone (`| head`, a closed window) must not stop a change halfway.
      if (code === "EPIPE" || code === "EIO") return;
      if (code !== "EAGAIN") throw error;
      Bun.sleepSync(1);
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

export function printJson(document: unknown): void {
  const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  write("stdout", `${JSON.stringify(document, null, 2).replace(UNSAFE_IN_JSON, escaped)}\n`);
}
