import { readFileSync, statSync } from "node:fs";
import { explain, FunfaError } from "@funfa/plan/error";
import { MB } from "@funfa/plan/units";
import { utf8Text } from "@funfa/plan/utf8-text";

/** A parsed value that knows where it stands. `children` keeps the written order, which an object would not. */
export interface Tree {
  file: string;
  line: number;
  value: unknown;
  children: Map<string, Tree>;
}

export type Position = Pick<Tree, "file" | "line">;

export const mistake = ({ file, line }: Position, message: string, next: string): FunfaError =>
  new FunfaError("config", `${file}:${line}: ${message}`, { next });

export const leaf = (at: Position, value: unknown): Tree => ({ ...at, value, children: new Map() });

export const list = (at: Position, items: Tree[]): Tree => ({
  ...at,
  value: items.map((item) => item.value),
  children: new Map(items.map((item, index) => [String(index), item])),
});

export function object(at: Position, entries: [string, Tree][]): Tree {
  const children = new Map<string, Tree>();
  for (const [key, child] of entries) {
    const first = children.get(key);
    if (first) throw mistake(child, `"${key}" already stands on line ${first.line}.`, "Join the two into one.");
    children.set(key, child);
  }
  return { ...at, value: Object.fromEntries(entries.map(([key, child]) => [key, child.value])), children };
}

/** Turns offsets, given in rising order, into line numbers. */
export function lineCounter(text: string, firstLine = 1): (offset: number) => number {
  let [line, counted] = [firstLine, 0];
  return (offset) => {
    for (; counted < offset; counted++) if (text[counted] === "\n") line++;
    return line;
  };
}

export function readBytes(file: string): Uint8Array {
  try {
    const found = statSync(file);
    if (!found.isFile() || found.size > MB)
      throw new FunfaError("config", `${file} is not a text file of at most 1 MB.`, { next: "Check the path." });
    return readFileSync(file);
  } catch (cause) {
    throw explain(cause, `read ${file}`, "config");
  }
}

export function readText(file: string): string {
  const text = utf8Text(readBytes(file));
  if (text === null) throw new FunfaError("config", `${file} is not UTF-8 text.`, { next: "Save it as UTF-8." });
  return text;
}
