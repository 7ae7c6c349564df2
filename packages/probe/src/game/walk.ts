import { join } from "node:path";
import { entriesOf } from "@funfa/files/paths";

export interface Entry {
  /** Relative to the root of the walk. */
  path: string;
  /** In lower case. */
  name: string;
  /** The path of the folder that it is in; "" for the root. */
  parent: string;
  type: "file" | "folder" | "link";
}

export interface WalkPlan {
  /** Folders to start with, relative to the root. */
  starts: string[];
  /** Whether to list a folder, and how soon. */
  visit(folder: Entry): "first" | "later" | "never";
}

const MOST_FOLDERS = 400;
const MOST_ENTRIES = 10_000;
const MOST_DEPTH = 9;

/** Lists a tree breadth first, within bounds. Links are listed but never followed, and special files are left out. */
export function walk(root: string, { starts, visit }: WalkPlan): Entry[] {
  const entries: Entry[] = [];
  const queues = { first: [...starts], later: [] as string[] };
  const listed = new Set<string>();
  while (listed.size < MOST_FOLDERS && entries.length < MOST_ENTRIES) {
    const parent = queues.first.shift() ?? queues.later.shift();
    if (parent === undefined) break;
    if (listed.has(parent)) continue;
    listed.add(parent);
    const mayDescend = parent.split("/").length < MOST_DEPTH;
    for (const found of entriesOf(join(root, parent))) {
      const type = found.isFile() ? "file" : found.isDirectory() ? "folder" : found.isSymbolicLink() ? "link" : null;
      if (!type) continue;
      const path = parent ? `${parent}/${found.name}` : found.name;
      const entry: Entry = { path, name: found.name.toLowerCase(), parent, type };
      const turn = type === "folder" && mayDescend ? visit(entry) : "never";
      if (turn !== "never") queues[turn].push(path);
      entries.push(entry);
    }
  }
  return entries;
}
