import { FunfaError } from "@funfa/plan/error";
import { linesOf, readText, type TextFile } from "./text-file.ts";

interface Assignment {
  line: number;
  /** The line of its section's heading. A section may come more than once. */
  block: number;
  /** The line is `start`, `value` and `end`: the last holds any comment and the line's ending. */
  start: string;
  value: string;
  end: string;
}

interface Found {
  file: TextFile;
  lines: string[];
  assignments: Assignment[];
  /** Where a new key of the section goes; null when there is no such section. */
  insertAt: number | null;
}

/** Only spaces and tabs: in a file held byte by byte, `trim` would take the last byte of an "à". */
const isBlank = (character: string | undefined): boolean => character !== undefined && " \t\r\n".includes(character);

function bounds(text: string, from = 0, to = text.length): [number, number] {
  let [start, end] = [from, to];
  while (end > start && isBlank(text[end - 1])) end--;
  while (start < end && isBlank(text[start])) start++;
  return [start, end];
}

const nameOf = (text: string): string =>
  text.slice(...bounds(text)).replace(/[A-Z]/g, (letter) => letter.toLowerCase());

/** Names ignore case, as on Windows. The section "" is what comes before any heading. */
function find(bytes: Uint8Array, section: string, key: string): Found {
  const file = readText(bytes);
  const lines = linesOf(file.text);
  const [wantedSection, wantedKey] = [nameOf(file.held(section)), nameOf(file.held(key))];
  const assignments: Assignment[] = [];
  let inside = wantedSection === "";
  let insertAt = inside ? 0 : null;
  let block = -1;
  for (const [line, text] of lines.entries()) {
    const bare = nameOf(text);
    if (bare.startsWith("[") && bare.includes("]")) {
      inside = nameOf(bare.slice(1, bare.indexOf("]"))) === wantedSection;
      block = line;
      if (inside) insertAt = line + 1;
      continue;
    }
    const equals = text.indexOf("=");
    if (!inside || equals < 0 || /^(;|#|\/\/)/.test(bare)) continue;
    insertAt = line + 1;
    if (nameOf(text.slice(0, equals)) !== wantedKey) continue;
    const rest = text.slice(equals + 1);
    const comment = rest.slice(rest.lastIndexOf('"') + 1).search(/[ \t];/);
    const [from, to] = bounds(
      text,
      equals + 1,
      comment < 0 ? text.length : equals + rest.lastIndexOf('"') + 2 + comment,
    );
    assignments.push({ line, block, start: text.slice(0, from), value: text.slice(from, to), end: text.slice(to) });
  }
  return { file, lines, assignments, insertAt };
}

/** Every value of the key, in the form that the file holds it. */
export const iniValues = (bytes: Uint8Array, section: string, key: string): string[] =>
  find(bytes, section, key).assignments.map(({ value }) => value);

/** Sets the key in each copy of its section, since some games read the first and others the last. */
export function setIniValue(bytes: Uint8Array, section: string, key: string, value: string): Uint8Array {
  const { file, lines, assignments, insertAt } = find(bytes, section, key);
  for (const values of Map.groupBy(assignments, ({ block }) => block).values()) {
    if (new Set(values.map((assignment) => assignment.value)).size === 1) continue;
    throw new FunfaError(
      "failed",
      `[${section}] ${key} has ${values.length} values, so it is a list and not one setting.`,
    );
  }
  for (const { line, start, end } of assignments) lines[line] = start + file.held(value) + end;
  if (assignments.length === 0) {
    const at = insertAt ?? lines.length;
    const previous = lines[at - 1] ?? "\n";
    const heading = insertAt === null ? [...(nameOf(previous) ? [""] : []), `[${section}]`] : [];
    const added = file.held([...heading, `${key}=${value}`].join(file.newline));
    lines.splice(at, 0, previous.endsWith("\n") ? added + file.newline : file.newline + added);
  }
  return file.encode(lines.join(""));
}

/** Gives the key the values that `iniValues` once returned. With none, its lines go. */
export function restoreIniValues(bytes: Uint8Array, section: string, key: string, values: string[]): Uint8Array {
  const { file, lines, assignments } = find(bytes, section, key);
  for (const [position, { line, start, end }] of assignments.entries()) {
    const value = values.length === assignments.length ? values[position] : values.at(-1);
    lines[line] = value === undefined ? "" : start + value + end;
  }
  return file.encode(lines.join(""));
}
