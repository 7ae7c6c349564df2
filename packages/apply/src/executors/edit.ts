import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writablePath } from "@funfa/gate/writable-path";
import { FunfaError } from "@funfa/plan/error";
import { formatBytes, MB } from "@funfa/plan/units";
import type { Workshop } from "../applier.ts";
import { modeOf, setMode, statOf } from "../disk/entry.ts";
import type { Changes, Done, Executor } from "../executor.ts";
import { iniValues, setIniValue } from "../formats/ini.ts";
import { readText } from "../formats/text-file.ts";
import type { IniKeys } from "../journal/format.ts";
import { programCheck } from "../program-check.ts";
import { attempt } from "../workbench.ts";

const MOST_BYTES = 64 * MB;

/** Null when there is no such file. */
function contentOf(path: string): Buffer | null {
  const stats = statOf(path);
  if (!stats) return null;
  if (stats.isDirectory()) throw new FunfaError("failed", `${path} is a folder, not a file.`);
  if (!stats.isFile()) throw new FunfaError("refused", `${path} is not an ordinary file, so funfa leaves it alone.`);
  if (stats.size <= MOST_BYTES) return readFileSync(path);
  throw new FunfaError("failed", `${path} is larger than the ${formatBytes(MOST_BYTES)} that funfa will edit.`);
}

function save(
  workshop: Workshop,
  changes: Changes,
  path: string,
  bytes: Uint8Array,
  { keys, readOnly }: { keys?: IniKeys; readOnly?: boolean } = {},
): Done {
  const staged = join(changes.staging(path, bytes.length), "file");
  writeFileSync(staged, bytes);
  const old = statOf(path);
  setMode(staged, old ? modeOf(old) : 0o666 & ~process.umask());
  const mode = programCheck(workshop)(path, staged);
  changes.commit([{ path, staged, keys, mode: readOnly ? mode & ~0o222 : mode }]);
  return { status: "applied" };
}

function replaced(path: string, bytes: Buffer, old: string, fresh: string): Uint8Array {
  const file = readText(bytes);
  // A plan's lines end in \n whatever the file's do, unless it spells out a \r that the file has.
  const adapted = (text: string): string => file.held(text.replace(/\r?\n/g, file.newline));
  const isExact = (old.includes("\r") || !file.text.includes(adapted(old))) && file.text.includes(file.held(old));
  const [wanted = "", put = ""] = [old, fresh].map(isExact ? file.held : adapted);
  const at = file.text.indexOf(wanted);
  if (at < 0) throw new FunfaError("failed", `The text to replace is not in ${path}.`);
  if (file.text.includes(wanted, at + 1))
    throw new FunfaError("failed", `The text to replace is in ${path} more than once.`);
  return file.encode(file.text.slice(0, at) + put + file.text.slice(at + wanted.length));
}

export const edit: Executor<"edit"> = (step, workshop, changes) =>
  attempt(`edit ${step.path}`, () => {
    const path = writablePath(workshop.gate, step.path);
    const bytes = contentOf(path);
    if (step.old !== "") {
      if (!bytes) throw new FunfaError("failed", `${path} does not exist.`);
      return save(workshop, changes, path, replaced(path, bytes, step.old, step.new));
    }
    const content = Buffer.from(step.new);
    if (bytes?.equals(content)) return { status: "applied", detail: "It was already there." };
    if (bytes) throw new FunfaError("failed", `${path} already exists, and this step only creates a file.`);
    return save(workshop, changes, path, content);
  });

export const setIni: Executor<"set_ini"> = ({ path: given, section, key, value, readOnly }, workshop, changes) =>
  attempt(`edit ${given}`, () => {
    const path = writablePath(workshop.gate, given);
    const old = contentOf(path) ?? new Uint8Array();
    if (readText(old).text.includes("\0")) throw new FunfaError("failed", `${path} is not a text file.`);
    const bytes = setIniValue(old, section, key, value);
    const [after] = iniValues(bytes, section, key);
    if (after === undefined || /[\r\n\0]/.test(section + key + value)) {
      throw new FunfaError("refused", `[${section}] ${key} cannot be written as one line of a settings file.`);
    }
    const keys = { format: "ini", section, key, before: iniValues(old, section, key), after } as const;
    return save(workshop, changes, path, bytes, { keys, readOnly });
  });
