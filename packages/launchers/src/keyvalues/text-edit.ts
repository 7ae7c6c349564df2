import { childrenOf, type Entry, findAll, isBlock } from "./entry.ts";
import { type ByteString, isBare, parseForEdit } from "./text.ts";

type Path = readonly string[];

/** What `restore` needs to bring back the entry at a path, or its absence, to the byte. */
export interface Snapshot {
  /** How many of the path's blocks were there. */
  depth: number;
  entry: {
    bytes: ByteString;
    /** Its place among its siblings. */
    index: number;
    /** What lay between the token before and the entry: the part that removal keeps, and the blanks that it takes. */
    kept: ByteString;
    blanks: ByteString;
  } | null;
}

function quote(value: string): ByteString {
  if (value.includes("\0")) throw new RangeError("the value holds a zero byte");
  return `"${Buffer.from(value.replace(/[\\"]/g, "\\$&")).toString("latin1")}"`;
}

const splice = (text: ByteString, start: number, end: number, bytes: ByteString): ByteString =>
  text.slice(0, start) + bytes + text.slice(end);

/** The deepest block on the way to `path`, and how many keys lead to it. */
function nearestBlock(root: Entry, path: Path): { block: Entry; depth: number } {
  for (let depth = path.length - 1; depth > 0; depth--) {
    const block = findAll(root, path.slice(0, depth)).findLast(isBlock);
    if (block) return { block, depth };
  }
  return { block: root, depth: 0 };
}

/** The end of the token before a block's child number `index`. */
const endBefore = (block: Entry, index: number): number =>
  childrenOf(block)[index - 1]?.end ?? block.valueStart + (block.start === block.valueStart ? 0 : 1);

/** Adds an entry's bytes at `path`, with the blocks that are missing, laid out as Steam does. */
function insert(text: ByteString, path: Path, bytes: ByteString): ByteString {
  const { block, depth } = nearestBlock(parseForEdit(text), path);
  const newLine = text[text.indexOf("\n") - 1] === "\r" ? "\r\n" : "\n";
  const line = (level: number): string => newLine + "\t".repeat(level);
  let added = line(path.length - 1) + bytes;
  for (let level = path.length - 2; level >= depth; level--) {
    added = `${line(level)}${quote(path[level] as string)}${line(level)}{${added}${line(level)}}`;
  }
  const at = endBefore(block, childrenOf(block).length);
  return splice(text, at, at, added);
}

/** The entry at a path, and where its removal starts: at the blanks before it, unless that would join two tokens. */
function locate(text: ByteString, path: Path): { entry: Entry; index: number; gap: number; cut: number } | null {
  const root = parseForEdit(text);
  const entry = findAll(root, path).at(-1);
  const parent = entry && findAll(root, path.slice(0, -1)).find((block) => childrenOf(block).includes(entry));
  if (!entry || !parent) return null;
  const index = childrenOf(parent).indexOf(entry);
  const gap = endBefore(parent, index);
  const joins = gap > root.start && isBare(text.charCodeAt(gap - 1)) && isBare(text.charCodeAt(entry.end));
  return { entry, index, gap, cut: joins || text.slice(gap, entry.start).includes("/") ? entry.start : gap };
}

/** Changes or adds one value. Every other byte stays. */
export function setValue(text: ByteString, path: Path, value: string): ByteString {
  const entry = findAll(parseForEdit(text), path).at(-1);
  if (entry) return splice(text, entry.valueStart, entry.valueEnd, quote(value));
  return insert(text, path, `${quote(path.at(-1) as string)}\t\t${quote(value)}`);
}

export function removeEntry(text: ByteString, path: Path): ByteString {
  const place = locate(text, path);
  return place ? splice(text, place.cut, place.entry.end, "") : text;
}

export function snapshot(text: ByteString, path: Path): Snapshot {
  const place = locate(text, path);
  if (!place) return { depth: nearestBlock(parseForEdit(text), path).depth, entry: null };
  const { entry, index, gap, cut } = place;
  const [kept, blanks, bytes] = [
    text.slice(gap, cut),
    text.slice(cut, entry.start),
    text.slice(entry.start, entry.end),
  ];
  return { depth: path.length - 1, entry: { bytes, index, kept, blanks } };
}

/** Puts one entry back as it was, whatever has happened to the rest of the file. */
export function restore(text: ByteString, path: Path, was: Snapshot): ByteString {
  if (!was.entry) {
    let result = removeEntry(text, path);
    for (let depth = path.length - 1; depth > was.depth; depth--) {
      const added = locate(result, path.slice(0, depth));
      if (!added || !isBlock(added.entry) || childrenOf(added.entry).length > 0) break;
      result = splice(result, added.cut, added.entry.end, "");
    }
    return result;
  }
  const { bytes, index, kept, blanks } = was.entry;
  const root = parseForEdit(text);
  const now = findAll(root, path).at(-1);
  if (now) return splice(text, now.start, now.end, bytes);
  const { block, depth } = nearestBlock(root, path);
  const gap = endBefore(block, index);
  const hasItsPlace = depth === was.depth && index <= childrenOf(block).length && text.startsWith(kept, gap);
  return hasItsPlace ? splice(text, gap + kept.length, gap + kept.length, blanks + bytes) : insert(text, path, bytes);
}
