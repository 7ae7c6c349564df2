export const COMMAND = "%command%";
/** In characters. The longest that players use, controller mappings, have a few hundred. */
export const LONGEST_OPTIONS = 8192;

/** One token of a shell line. `start` and `end` are offsets into the text. */
export interface Word {
  type: "word" | "operator" | "comment";
  start: number;
  end: number;
  /** As typed. */
  raw: string;
  /** With quotes and escapes taken off. Expansions stay as typed. */
  value: string;
  /** The shell or Steam puts something else in its place: `$x`, `$(x)`, a backquote, `~`, a glob, `%command%`. */
  expands: boolean;
}

const BLANKS = /(?:[ \t]|\\\n)+/y;
const OPERATOR = /\d?(?:>>|<<|[<>]&|<>|>\||[<>])|&>>?|&&|\|\||[;&|()\n]/y;
const COMMENT = /#[^\n]*/y;
const ENDS_WORD = " \t\n;&|<>()";
const EXPANDS_UNQUOTED = "*?[{~";
const CLOSERS = new Map([
  ["$(", ")"],
  ["${", "}"],
  ["`", "`"],
]);

function matchAt(pattern: RegExp, text: string, at: number): string {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0] ?? "";
}

const openerAt = (text: string, at: number): string => (text[at] === "$" ? text.slice(at, at + 2) : text.charAt(at));

/** Where the substitution that opens at `start` ends, or -1. A stack, so that deep nesting costs no recursion. */
function substitutionEnd(text: string, start: number): number {
  const open: string[] = [];
  for (let at = start; at < text.length; at++) {
    const [char, inside, opener] = [text.charAt(at), open.at(-1), openerAt(text, at)];
    const closer = CLOSERS.get(opener);
    if (char === inside) open.pop();
    else if (inside === "'") continue;
    else if (char === "\\") at++;
    else if (inside === "`") continue;
    else if (closer) {
      open.push(closer);
      at += opener.length - 1;
    } else if (inside !== '"' && (char === '"' || char === "'")) open.push(char);
    else if (inside === ")" && char === "(") open.push(")");
    if (open.length === 0) return at + 1;
  }
  return -1;
}

function readWord(text: string, start: number): { word: Word; unclosed: number | null } {
  let [at, value, expands] = [start, "", false];
  let quote: number | null = null;
  let unclosed: number | null = null;
  while (at < text.length) {
    const [char, next] = [text.charAt(at), text.charAt(at + 1)];
    const inside: string = quote === null ? "" : text.charAt(quote);
    let end = at + 1;
    if (!inside && ENDS_WORD.includes(char)) break;
    if (char === inside) quote = null;
    else if (inside === "'") value += char;
    else if (!inside && (char === '"' || char === "'")) quote = at;
    else if (char === "\\" && next && (!inside || '$`"\\\n'.includes(next))) {
      value += next === "\n" ? "" : next;
      end++;
    } else if (CLOSERS.has(openerAt(text, at))) {
      end = substitutionEnd(text, at);
      if (end < 0) [unclosed, end] = [at, text.length];
      value += text.slice(at, end);
      expands = true;
    } else {
      value += char;
      expands ||= char === "$" || (!inside && EXPANDS_UNQUOTED.includes(char));
    }
    at = end;
  }
  const raw = text.slice(start, at);
  return {
    word: { type: "word", start, end: at, raw, value, expands: expands || raw.includes(COMMAND) },
    unclosed: quote ?? unclosed,
  };
}

/** Splits a line as a POSIX shell does. `unclosed` is the offset of a quote or substitution that never ends. */
export function splitWords(text: string): { words: Word[]; unclosed: number | null } {
  const words: Word[] = [];
  let unclosed: number | null = null;
  let start = matchAt(BLANKS, text, 0).length;
  while (start < text.length) {
    const comment = matchAt(COMMENT, text, start);
    const raw = comment || matchAt(OPERATOR, text, start);
    const type = comment ? "comment" : "operator";
    const read: { word: Word; unclosed: number | null } = raw
      ? { word: { type, start, end: start + raw.length, raw, value: raw, expands: false }, unclosed: null }
      : readWord(text, start);
    words.push(read.word);
    unclosed ??= read.unclosed;
    start = read.word.end + matchAt(BLANKS, text, read.word.end).length;
  }
  return { words, unclosed };
}

export const asTyped = (words: readonly Word[]): string => words.map((word) => word.raw).join(" ");

/** A value as one shell word, in the double quotes that players know where those are safe. */
export function quoted(value: string): string {
  if (/^[\w@%+=:,./-]+$/.test(value)) return value;
  return /["$`\\!]/.test(value) ? `'${value.replaceAll("'", `'\\''`)}'` : `"${value}"`;
}
