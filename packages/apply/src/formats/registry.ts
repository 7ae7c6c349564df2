import { readFileSync } from "node:fs";
import { FunfaError } from "@funfa/plan/error";
import { statOf } from "../disk/entry.ts";
import { linesOf } from "./text-file.ts";

/** Wine's `.reg` files, cut into pieces that join back into the same bytes. Names are as the file spells them. */
export interface Registry {
  preamble: string;
  /** By lower-case name. */
  keys: Map<string, RegistryKey>;
}

export interface RegistryKey {
  name: string;
  /** The heading, with the `#` lines under it. */
  heading: string;
  /** Each value's whole text, by its lower-case name in quotes, or `@`. */
  values: Map<string, string>;
  /** The blank lines that follow. */
  gap: string;
}

const SIGNATURE = "WINE REGISTRY Version 2";

export const emptyRegistry = (arch: string): Registry => ({
  preamble: `${SIGNATURE}\n\n#arch=${arch}\n`,
  keys: new Map(),
});

/** The position of the first `mark` that no backslash escapes. */
function closing(line: string, mark: string): number {
  let at = 1;
  while (at < line.length && line[at] !== mark) at += line[at] === "\\" ? 2 : 1;
  return at;
}

export function parseRegistry(bytes: Uint8Array, path: string): Registry {
  const text = Buffer.from(bytes).toString("latin1");
  const damaged = (why: string) => new FunfaError("file", `${path} is damaged (${why}), so funfa leaves it alone.`);
  if (!text.startsWith(SIGNATURE)) throw damaged("it does not start as a Wine registry does");
  const registry: Registry = { preamble: "", keys: new Map() };
  let key: RegistryKey | undefined;
  let value: string | undefined;
  for (const line of linesOf(text.endsWith("\n") ? text : `${text}\n`)) {
    if (line.startsWith("[")) {
      const name = line.slice(1, closing(line, "]"));
      if (name.length + 1 >= line.length) throw damaged("a key's name is cut short");
      key = { name, heading: line, values: new Map(), gap: "" };
      value = undefined;
      registry.keys.set(unused(registry.keys, name.toLowerCase()), key);
    } else if (!key) registry.preamble += line;
    else if (line.trim() === "") key.gap += line;
    else {
      if (line.startsWith('"') || line.startsWith("@")) {
        const name = line.startsWith("@") ? "@" : line.slice(0, closing(line, '"') + 1);
        value = unused(key.values, name.toLowerCase());
      }
      if (value === undefined) key.heading += key.gap + line;
      else key.values.set(value, (key.values.get(value) ?? "") + key.gap + line);
      key.gap = "";
    }
  }
  return registry;
}

/** Makes room for a name that a hand-edited file repeats. Wine reads the last, so the earlier one is renamed. */
function unused<Value>(map: Map<string, Value>, name: string): string {
  if (!map.has(name)) return name;
  const entries = [...map];
  map.clear();
  for (const [other, value] of entries) map.set(other === name ? `${name}\n${entries.length}` : other, value);
  return name;
}

export function readRegistry(path: string): Registry {
  if (statOf(path)?.isFile() === false) throw new FunfaError("refused", `${path} is not an ordinary file.`);
  return parseRegistry(readFileSync(path), path);
}

export function writeRegistry({ preamble, keys }: Registry): Uint8Array {
  const pieces = [...keys.values()].map(({ heading, values, gap }) => heading + [...values.values()].join("") + gap);
  return Buffer.from(preamble + pieces.join(""), "latin1");
}

/** As Wine writes text between the given marks. */
export const escaped = (text: string, marks: string): string =>
  text.replace(/[^ -~]|[\\"[\]]/g, (character) => {
    if (character === "\\" || marks.includes(character)) return `\\${character}`;
    return /[ -~]/.test(character) ? character : `\\x${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  });

/** The key of that name, added at the end if there is none. */
export function keyIn(registry: Registry, name: string): RegistryKey {
  const known = registry.keys.get(name.toLowerCase());
  if (known) return known;
  const heading = `\n[${name}] ${Math.floor(Date.now() / 1000)}\n`;
  const key: RegistryKey = { name, heading, values: new Map(), gap: "" };
  registry.keys.set(name.toLowerCase(), key);
  return key;
}

/** What follows a value's name, however its lines were broken. */
export const dataOf = (name: string, text: string | undefined): string | undefined =>
  text
    ?.slice(name.length + 1)
    .replace(/\\\r?\n +/g, "")
    .trimEnd();

/** Takes back in `present` what changed from `before` to `after`. Returns how many values have changed again since. */
export function revertRegistry(present: Registry, before: Registry, after: Registry): number {
  let changedSince = 0;
  for (const id of new Set([...before.keys.keys(), ...after.keys.keys()])) {
    const [old, ours] = [before.keys.get(id), after.keys.get(id)];
    for (const name of new Set([...(old?.values.keys() ?? []), ...(ours?.values.keys() ?? [])])) {
      const [was, written, now] = [old, ours, present.keys.get(id)].map((key) => dataOf(name, key?.values.get(name)));
      if (was === written || now === was) continue;
      const text = old?.values.get(name);
      if (now !== written) changedSince++;
      else if (old && text !== undefined) keyIn(present, old.name).values.set(name, text);
      else present.keys.get(id)?.values.delete(name);
    }
    if (!old && present.keys.get(id)?.values.size === 0) present.keys.delete(id);
  }
  return changedSince;
}

const NOT_A_GAME =
  /^software\\\\(wine|microsoft(?!\\\\microsoft games)|classes|policies|valve|wow6432node|khronos)(\\|$)/;

/** The keys of `user.reg` that can hold a game's saves and settings. */
export const gameKeys = ({ keys }: Registry): RegistryKey[] =>
  [...keys].flatMap(([id, key]) => (id.startsWith("software\\\\") && !NOT_A_GAME.test(id) ? [key] : []));

export function copyKeys(keys: RegistryKey[], into: Registry): void {
  for (const { name, values } of keys) {
    const key = keyIn(into, name);
    for (const [value, text] of values) key.values.set(value, text);
  }
}
