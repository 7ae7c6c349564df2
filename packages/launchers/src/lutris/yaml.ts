import { formatBytes, MB } from "@funfa/plan/units";
import type { Pair, ParsedNode } from "yaml";
import { at, type Format, isRecord } from "../settings/document.ts";

type Entry = Pair<ParsedNode, ParsedNode | null>;

/** The library is slow to load, and most players have no Lutris. */
const library = (): typeof import("yaml") => require("yaml");

/** Lutris reads YAML 1.1, in which `on` and `no` are not text. */
const OPTIONS = { version: "1.1", uniqueKeys: false, logLevel: "error", prettyErrors: false } as const;

function parse(text: string): unknown {
  // A game's file has a few dozen lines, and the library is slow on large ones.
  if (text.length > MB) throw new SyntaxError(`it is larger than ${formatBytes(MB)}`);
  return library().parse(text, OPTIONS);
}

function entriesOf(node: unknown): Entry[] {
  return library().isMap(node) && !node.flow ? (node.items as Entry[]) : [];
}

const named = (entries: Entry[], key: string): Entry | undefined =>
  entries.findLast((entry) => String(entry.key) === key);

/** Sets, adds or removes one key of a block by replacing whole lines. */
function setLines(text: string, entries: Entry[], key: string, value: unknown): string {
  const lineStart = (entry: Entry): number => text.lastIndexOf("\n", entry.key.range[0]) + 1;
  const lineEnd = (entry: Entry): number =>
    text.indexOf("\n", (entry.value ?? entry.key).range[1] - 1) + 1 || text.length;
  const [old, first, last] = [named(entries, key), entries[0], entries.at(-1)];
  const end = old ? lineEnd(old) : last ? lineEnd(last) : text.length;
  const before = text.slice(0, old ? lineStart(old) : end);
  const indent = " ".repeat(first ? first.key.range[0] - lineStart(first) : 0);
  const newLine = text.includes("\r\n") ? "\r\n" : "\n";
  const rendered =
    value === undefined ? "" : library().stringify({ [key]: value }, { ...OPTIONS, lineWidth: 0, blockQuote: false });
  const lines = rendered
    .split("\n")
    .slice(0, -1)
    .map((line) => indent + line + newLine);
  return before + (before && !before.endsWith("\n") ? newLine : "") + lines.join("") + text.slice(end);
}

export const yaml: Format = {
  empty: "",
  parse,
  set(text, [section, key], value) {
    const data = parse(text) ?? {};
    const old = at(data, section);
    const wanted = Object.fromEntries(
      Object.entries({ ...(isRecord(old) && old), [key]: value }).filter(([, each]) => each !== undefined),
    );
    const sections = entriesOf(library().parseDocument(text, OPTIONS).contents);
    const entries = entriesOf(named(sections, section)?.value);
    const keepsLines = entries.length > 0 && Object.keys(wanted).length > 0;
    const changed = keepsLines
      ? setLines(text, entries, key, value)
      : setLines(sections.length > 0 ? text : "", sections, section, wanted);
    // Anchors and the like can tie one key to another.
    if (!Bun.deepEquals(parse(changed), { ...data, [section]: wanted }))
      throw new Error("other settings in it would change too");
    return changed;
  },
};
