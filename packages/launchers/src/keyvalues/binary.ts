import { checkLimits, type Entry } from "./entry.ts";

const [BLOCK, TEXT, INT32, WIDE_TEXT, UINT64, END, OTHER_END] = [0, 1, 2, 5, 7, 8, 11];

/** The size of each type of value that has a fixed one, by its type byte. */
const SIZES = [0, 0, 4, 4, 4, 0, 4, 8, 0, 0, 8];

/** The keys to decode, in lower case. `true` takes all that lies below, and `*` stands for any key. */
export type Shape = true | ReadonlyMap<string, Shape>;
export type ShapeLiteral = { [key: string]: true | ShapeLiteral };

export const shapeOf = (keys: ShapeLiteral): Shape =>
  new Map(Object.entries(keys).map(([key, below]) => [key, below === true || shapeOf(below)]));

interface Options {
  shape?: Shape;
  /** From version 29 of appinfo.vdf on, a key is an index into this table. */
  keys?: readonly string[] | undefined;
}

function fail(at: number, what = "it is cut short"): never {
  throw new SyntaxError(`${what} at byte ${at}`);
}

function textEnd(bytes: Buffer, from: number): number {
  let at = from;
  while (at < bytes.length && bytes[at] !== 0) at++;
  return at < bytes.length ? at + 1 : fail(from);
}

function valueEnd(bytes: Buffer, type: number, from: number): number {
  if (type === TEXT) return textEnd(bytes, from);
  let at = from;
  if (type === WIDE_TEXT) while (bytes[at] || bytes[at + 1]) at += 2;
  at += type === WIDE_TEXT ? 2 : SIZES[type] || fail(from, `it has a value of unknown type ${type}`);
  return at <= bytes.length ? at : fail(from);
}

function valueText(bytes: Buffer, type: number, start: number, end: number): string {
  if (type === TEXT) return bytes.toString("utf8", start, end - 1);
  if (type === WIDE_TEXT) return bytes.toString("utf16le", start, end - 2);
  if (type === INT32) return String(bytes.readUInt32LE(start));
  return type === UINT64 ? String(bytes.readBigUInt64LE(start)) : bytes.toString("hex", start, end);
}

const keyEnd = (bytes: Buffer, from: number, keys: Options["keys"]): number =>
  valueEnd(bytes, keys ? INT32 : TEXT, from);

const keyText = (bytes: Buffer, start: number, end: number, keys: Options["keys"]): string =>
  keys ? (keys[bytes.readUInt32LE(start)] ?? "") : valueText(bytes, TEXT, start, end);

function blockEnd(bytes: Buffer, from: number, keys: Options["keys"]): number {
  let at = from;
  for (let depth = 1; depth > 0; ) {
    const type = bytes[at++] ?? fail(at);
    if (type === END || type === OTHER_END) depth--;
    else {
      at = keys ? at + 4 : textEnd(bytes, at);
      if (type === BLOCK) depth++;
      else at = valueEnd(bytes, type, at);
    }
  }
  return at;
}

/**
 * Reads up to the mark that ends the top level, or until all of `shape` has been met, when the ends of the blocks
 * still open are not known. Throws a SyntaxError.
 */
export function parseBinary(bytes: Buffer, { shape = true, keys }: Options = {}): Entry {
  let at = 0;
  let count = 0;

  function readBlock(wanted: Shape, depth: number, nothingFollows: boolean): Entry[] {
    const children: Entry[] = [];
    const awaited = wanted === true || wanted.has("*") ? Number.POSITIVE_INFINITY : wanted.size;
    while (children.length < awaited) {
      const start = at;
      const type = bytes[at++] ?? fail(start);
      if (type === END || type === OTHER_END) return children;
      const valueStart = keyEnd(bytes, at, keys);
      const spelling = keyText(bytes, at, valueStart, keys);
      const key = spelling.toLowerCase();
      const below = wanted === true || (wanted.get(key) ?? wanted.get("*"));
      at = type === BLOCK ? valueStart : valueEnd(bytes, type, valueStart);
      if (below) {
        checkLimits(depth, ++count);
        const isLast = nothingFollows && children.length + 1 === awaited;
        const value = type === BLOCK ? readBlock(below, depth + 1, isLast) : valueText(bytes, type, valueStart, at);
        children.push({ key, spelling, value, start, valueStart, valueEnd: at, end: at });
      } else if (type === BLOCK) at = blockEnd(bytes, at, keys);
    }
    if (!nothingFollows) at = blockEnd(bytes, at, keys);
    return children;
  }

  const value = readBlock(shape, 1, true);
  return { key: "", spelling: "", value, start: 0, valueStart: 0, valueEnd: at, end: at };
}

/** One text of the block at `from`, by its path in lower case. It builds nothing, as it is asked of thousands of apps. */
export function findText(
  bytes: Buffer,
  from: number,
  path: readonly string[],
  keys: Options["keys"],
): string | undefined {
  for (let at = from, step = 0; ; ) {
    const type = bytes[at++] ?? fail(at);
    if (type === END || type === OTHER_END) return undefined;
    const start = keyEnd(bytes, at, keys);
    const isNext = keyText(bytes, at, start, keys).toLowerCase() === path[step];
    if (isNext && type === TEXT && step === path.length - 1)
      return valueText(bytes, type, start, textEnd(bytes, start));
    if (isNext && type === BLOCK) step++;
    at = type !== BLOCK ? valueEnd(bytes, type, start) : isNext ? start : blockEnd(bytes, start, keys);
  }
}

/** The bytes of a text entry with its key written out. */
export function binaryText(key: string, value: string): Buffer {
  if (value.includes("\0")) throw new RangeError("the value holds a zero byte");
  return Buffer.concat([Buffer.of(TEXT), Buffer.from(`${key}\0${value}\0`)]);
}
