import { MB } from "@funfa/plan/units";

/** Steam's own files nest about ten deep and reach a few megabytes. */
export const LIMITS = { bytes: 64 * MB, depth: 64, entries: 1_000_000 };

/** One key of a KeyValues file, text or binary, and where its bytes lie. The whole file is an entry with no key. */
export interface Entry {
  /** In lower case, since Steam ignores case. */
  key: string;
  /** The key as the file has it. */
  spelling: string;
  /** Numbers are given in digits. */
  value: string | Entry[];
  start: number;
  valueStart: number;
  valueEnd: number;
  /** Past the condition, if one follows the value. */
  end: number;
}

const NONE: readonly Entry[] = [];
const INDEXED_FROM = 50;
const indexes = new WeakMap<readonly Entry[], Map<string, Entry[]>>();

export const childrenOf = (entry: Entry | undefined): readonly Entry[] =>
  typeof entry?.value === "object" ? entry.value : NONE;

export const isBlock = (entry: Entry): boolean => typeof entry.value === "object";

function named(block: Entry, key: string): readonly Entry[] {
  const children = childrenOf(block);
  if (children.length < INDEXED_FROM) return children.filter((child) => child.key === key);
  let index = indexes.get(children);
  if (!index) {
    index = Map.groupBy(children, (child) => child.key);
    indexes.set(children, index);
  }
  return index.get(key) ?? NONE;
}

/** Every entry at a path, in the file's order. Blocks that repeat a key count as one block. */
export function findAll(root: Entry | undefined, path: readonly string[]): readonly Entry[] {
  let found = root ? [root] : NONE;
  for (const step of path) {
    const key = step.toLowerCase();
    found = found.length === 1 ? named(found[0] as Entry, key) : found.flatMap((block) => named(block, key));
  }
  return found;
}

function findFrom(block: Entry, path: readonly string[], step: number): Entry | undefined {
  const key = path[step]?.toLowerCase();
  if (key === undefined) return block;
  const children = childrenOf(block);
  const candidates = children.length < INDEXED_FROM ? children : named(block, key);
  for (let index = candidates.length - 1; index >= 0; index--) {
    const child = candidates[index] as Entry;
    const found = child.key === key && findFrom(child, path, step + 1);
    if (found) return found;
  }
  return undefined;
}

/** Where a key repeats, the last one holds. */
export const find = (root: Entry | undefined, ...path: string[]): Entry | undefined => root && findFrom(root, path, 0);

export function textAt(root: Entry | undefined, ...path: string[]): string | undefined {
  const value = root && findFrom(root, path, 0)?.value;
  return typeof value === "string" ? value : undefined;
}

/** 0 when there is no number. */
export const numberAt = (root: Entry | undefined, ...path: string[]): number => Number(textAt(root, ...path)) || 0;

export const entriesAt = (root: Entry | undefined, ...path: string[]): Entry[] =>
  findAll(root, path).flatMap(childrenOf);

/** All the blocks at a path as one, for many look-ups. */
export const merged = (root: Entry | undefined, ...path: string[]): Entry | undefined =>
  root && { ...root, value: entriesAt(root, ...path) };

export function checkLimits(depth: number, entries: number): void {
  if (depth > LIMITS.depth) throw new SyntaxError(`it nests more than ${LIMITS.depth} levels deep`);
  if (entries > LIMITS.entries) throw new SyntaxError(`it has more than ${LIMITS.entries} keys`);
}
