import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Gate } from "@funfa/gate/gate";
import { realPathOrSame } from "@funfa/gate/real-path";
import type { Dossier } from "@funfa/plan/dossier";
import { isWithin } from "@funfa/plan/places";
import { isSettingsFile, mayHoldLogin } from "@funfa/plan/prefix-layout";
import type { StepOf } from "@funfa/plan/step";
import { MB } from "@funfa/plan/units";
import { filesUnder, readPlain } from "./plain-files.ts";

export const SETTINGS_BYTES = MB / 4;

const LOGIN_WORD = /passw|token|secret|ticket|cookie|credential|session.?(?:id|key)|auth(?!or)|login|e-?mail|api.?key/i;
const DATA_FILE = /(?:^[^.]*|\.(?:json|xml|ini|cfg|conf|config|txt|dat|db|sqlite|vdf|reg|ya?ml|toml|log))$/i;
const PART_OF_WINDOWS = /\/drive_c(?:\/(?:program files|program files \(x86\)|programdata|users(?:\/.*)?))?$/i;
const LEFT_OUT = "[funfa left this out: it may hold a login]\n";

/** Only in an INI file is a value sure to stand on its key's line. */
export function withoutLogins(path: string, text: string): string {
  if (!/\.(?:ini|cfg)$/i.test(path)) return LOGIN_WORD.test(text) ? LEFT_OUT : text;
  const isLogin = (line: string) => !line.startsWith("[") && LOGIN_WORD.test(line);
  return text.replace(/^.+/gm, (line) => (isLogin(line) ? "; funfa left out a line that may hold a login" : line));
}

/** A shortcut's or Lutris's "game folder" can be a launcher's own, or hold a whole prefix. */
export function isOnlyTheGame(folder: string, { game, prefixes }: Dossier): boolean {
  const isInside = (prefix: string | null) => prefix !== null && isWithin(realPathOrSame(prefix), folder);
  const holdsPrefix =
    [game.prefix, ...prefixes.map(({ path }) => path)].some(isInside) || existsSync(join(folder, "user.reg"));
  return !holdsPrefix && !mayHoldLogin(basename(folder)) && !PART_OF_WINDOWS.test(folder);
}

/** What to show in place of a file that may hold a login. Null for any other. */
function coverOf(folder: string, path: string): string | null {
  if (DATA_FILE.test(basename(path)) && mayHoldLogin(path)) return LEFT_OUT;
  const real = isSettingsFile(path) ? readPlain(join(folder, path), SETTINGS_BYTES) : null;
  const text = real && withoutLogins(path, real);
  return text === real ? null : text;
}

/** The files under a folder that may hold a login, each with the text to show in its place. */
export function* loginFiles(folder: string): Generator<{ path: string; text: string }> {
  for (const path of filesUnder(folder)) {
    const text = coverOf(folder, path);
    if (text !== null) yield { path, text };
  }
}

/** A command that changes files sees the real ones: the whole of the game's folder, and its `writes`. */
export function reachesLogin({ writes }: StepOf<"apply_command">, dossier: Dossier, gate: Gate): boolean {
  const holdsOne = (path: string) => !loginFiles(path).next().done || coverOf(dirname(path), basename(path)) !== null;
  const folder = gate.territory.folder && realPathOrSame(gate.territory.folder);
  if (folder && (!isOnlyTheGame(folder, dossier) || holdsOne(folder))) return true;
  return writes.some((path) => holdsOne(gate.resolveWritable(path)));
}
