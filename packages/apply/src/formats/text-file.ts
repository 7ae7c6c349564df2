/**
 * A file's text, held so that encoding it again gives the same bytes. UTF-16 is read as such; anything else is one
 * character for each byte, since a game's settings may be in any code page.
 */
export interface TextFile {
  /** Without the byte-order mark. */
  text: string;
  newline: string;
  /** Ordinary text in the form that `text` has: as UTF-8, unless the file's own accents are in Latin-1. */
  held(text: string): string;
  /** The reverse, for showing. */
  shown(text: string): string;
  encode(text: string): Uint8Array;
}

const UTF8_MARK = "\xef\xbb\xbf";

/** Without a mark, UTF-16 shows by the zero bytes of its first two characters. */
function byteOrder(bytes: Uint8Array): "little" | "big" | null {
  const [a, b, c, d] = bytes;
  if (bytes.length % 2 === 1) return null;
  if ((a === 0xff && b === 0xfe) || (a && b === 0 && c && d === 0)) return "little";
  return (a === 0xfe && b === 0xff) || (a === 0 && b && c === 0 && d) ? "big" : null;
}

const UTF8_LETTER = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2}/;

export function readText(bytes: Uint8Array): TextFile {
  const order = byteOrder(bytes);
  const encoding = order ? "utf16le" : "latin1";
  const ordered = (buffer: Buffer): Buffer => (order === "big" ? buffer.swap16() : buffer);
  const whole = ordered(Buffer.from(bytes)).toString(encoding);
  const possibleMark = order ? "\ufeff" : UTF8_MARK;
  const mark = whole.startsWith(possibleMark) ? possibleMark : "";
  const isLatin1 = !order && /[\x80-\xff]/.test(whole) && !UTF8_LETTER.test(whole);
  return {
    text: whole.slice(mark.length),
    newline: whole[whole.indexOf("\n") - 1] === "\r" ? "\r\n" : "\n",
    held: (text) => (order || (isLatin1 && !/[^\0-\xff]/.test(text)) ? text : Buffer.from(text).toString("latin1")),
    shown: (text) => (order || isLatin1 ? text : Buffer.from(text, "latin1").toString()),
    encode: (text) => ordered(Buffer.from(mark + text, encoding)),
  };
}

/** Each line with its ending. */
export const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
