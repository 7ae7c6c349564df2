import { checkLimits, type Entry } from "./entry.ts";

/** A file as Latin-1, one character to a byte, so that offsets are exact and bytes that are not UTF-8 survive. */
export type ByteString = string;

const [SPACE, QUOTE, SLASH, BRACKET, BACKSLASH, OPEN, CLOSE] = [32, 34, 47, 91, 92, 123, 125];
const BOM = "\xef\xbb\xbf";
const NEEDS_DECODING = /[\\\x80-\xff]/;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", "\\": "\\", '"': '"' };

export const isBare = (code: number): boolean => code > SPACE && code !== QUOTE && code !== OPEN && code !== CLOSE;

function fail(text: ByteString, at: number, what: string): never {
  let line = 1;
  for (let end = text.indexOf("\n"); end >= 0 && end < at; end = text.indexOf("\n", end + 1)) line++;
  throw new SyntaxError(`${what} at line ${line}`);
}

/** The start of the next token. */
function skipBlanks(text: ByteString, from: number): number {
  for (let at = from; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === SLASH && text.charCodeAt(at + 1) === SLASH) at = text.indexOf("\n", at);
    // A power cut leaves runs of zeros where the file's text was.
    else if (code === 0) fail(text, at, "it has a zero byte");
    else if (code > SPACE) return at;
    if (at < 0) break;
  }
  return text.length;
}

function tokenEnd(text: ByteString, start: number): number {
  let at = start;
  if (text.charCodeAt(start) !== QUOTE) {
    while (isBare(text.charCodeAt(at))) at++;
    return at > start ? at : fail(text, start, start < text.length ? "a brace is out of place" : "it is cut short");
  }
  for (;;) {
    at = text.indexOf('"', at + 1);
    if (at < 0) fail(text, start, "it is cut short in a quote");
    let before = at - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((at - before) % 2 === 1) return at + 1;
  }
}

function tokenText(text: ByteString, start: number, end: number): string {
  const raw = text.charCodeAt(start) === QUOTE ? text.slice(start + 1, end - 1) : text.slice(start, end);
  if (!NEEDS_DECODING.test(raw)) return raw;
  const unescaped = raw.replace(/\\([nt\\"])/g, (_, letter: string) => ESCAPES[letter] as string);
  return Buffer.from(unescaped, "latin1").toString();
}

/** The end of a condition such as [$WIN32] at `at`, or 0. Conditions are kept and not judged. */
function conditionEnd(text: ByteString, at: number): number {
  if (text.charCodeAt(at) !== BRACKET) return 0;
  return text.indexOf("]", at) + 1 || fail(text, at, "it is cut short in a condition");
}

/** A key with its value, or with the brace that opens its block. */
function entryAt(text: ByteString, start: number): Entry {
  const keyEnd = tokenEnd(text, start);
  let valueStart = skipBlanks(text, keyEnd);
  valueStart = skipBlanks(text, conditionEnd(text, valueStart) || valueStart);
  const opens = text.charCodeAt(valueStart) === OPEN;
  const valueEnd = opens ? valueStart + 1 : tokenEnd(text, valueStart);
  const spelling = tokenText(text, start, keyEnd);
  const value = opens ? [] : tokenText(text, valueStart, valueEnd);
  return { key: spelling.toLowerCase(), spelling, value, start, valueStart, valueEnd, end: valueEnd };
}

/** How Steam writes an entry that needs no decoding. One match is faster than reading it token by token. */
const USUAL_ENTRY = /"([ !#-[\]-~]*)"(?:\t\t"([ !#-[\]-~]*)"|\n\t*\{)/y;

function usualEntryAt(text: ByteString, start: number): Entry | null {
  USUAL_ENTRY.lastIndex = start;
  const match = USUAL_ENTRY.exec(text);
  if (!match) return null;
  const spelling = match[1] as string;
  const value = match[2];
  const end = USUAL_ENTRY.lastIndex;
  const valueStart = end - (value === undefined ? 1 : value.length + 2);
  return { key: spelling.toLowerCase(), spelling, value: value ?? [], start, valueStart, valueEnd: end, end };
}

/** Throws a SyntaxError that names the line. With `lastKeys`, it reads no further than the last of those keys. */
export function parseText(text: ByteString, lastKeys: readonly string[] = []): Entry {
  const start = text.startsWith(BOM) ? BOM.length : 0;
  let children: Entry[] = [];
  const root: Entry = {
    key: "",
    spelling: "",
    value: children,
    start,
    valueStart: start,
    valueEnd: text.length,
    end: text.length,
  };
  const open = [root];
  let awaited = lastKeys.length;
  let count = 0;
  for (let at = skipBlanks(text, start); at < text.length; ) {
    let entry: Entry;
    if (text.charCodeAt(at) === CLOSE && open.length > 1) {
      entry = open.pop() as Entry;
      entry.valueEnd = at + 1;
      children = (open[open.length - 1] as Entry).value as Entry[];
    } else {
      entry = usualEntryAt(text, at) ?? entryAt(text, at);
      children.push(entry);
      checkLimits(open.length, ++count);
      if (typeof entry.value === "object") {
        open.push(entry);
        children = entry.value;
      } else if (awaited > 0 && open.length === 2 && lastKeys.includes(entry.key) && --awaited === 0) return root;
    }
    at = skipBlanks(text, entry.valueEnd);
    entry.end = conditionEnd(text, at) || entry.valueEnd;
    if (entry.end > at) at = skipBlanks(text, entry.end);
  }
  return open.length > 1 ? fail(text, text.length, "it is cut short") : root;
}

let lastEdited: { text: ByteString; root: Entry } | undefined;

/** One change looks at the same text many times over, to check, edit and read back. */
export function parseForEdit(text: ByteString): Entry {
  if (lastEdited?.text !== text) lastEdited = { text, root: parseText(text) };
  return lastEdited.root;
}
