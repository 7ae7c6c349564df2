import { readFile, type Warn } from "../files.ts";
import { childrenOf, type Entry, isBlock } from "./entry.ts";
import { parseText } from "./text.ts";

export function parseSettings(bytes: Buffer, lastKeys?: readonly string[]): Entry {
  const root = parseText(bytes.toString("latin1"), lastKeys);
  if (!childrenOf(root).some(isBlock)) throw new SyntaxError("it holds no settings");
  return root;
}

export const readKeyValues = (path: string, warn: Warn): Entry | undefined => readFile(path, parseSettings, warn);
