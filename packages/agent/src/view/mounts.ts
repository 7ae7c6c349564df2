import { type Dirent, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Territory } from "@funfa/gate/gate";
import { realPathOrSame } from "@funfa/gate/real-path";
import type { Mount } from "@funfa/gate/sandbox";
import type { Dossier } from "@funfa/plan/dossier";
import type { Log } from "@funfa/plan/evidence";
import { isWithin } from "@funfa/plan/places";
import { isSettingsFile, mayHoldLogin } from "@funfa/plan/prefix-layout";
import { MB } from "@funfa/plan/units";
import { readPlain } from "./read-plain.ts";

export const LISTING = "FILES.txt";

const MOST_LISTED = 20_000;
const SETTINGS_BYTES = MB / 4;
const LOG_BYTES = 2 * MB;
/** Each is a mount of its own. A folder with more is shown as a prefix is. */
const MOST_COVERED = 100;

const LOGIN_WORD = /passw|token|secret|ticket|cookie|credential|session.?(?:id|key)|auth(?!or)|login|e-?mail|api.?key/i;
const DATA_FILE = /(?:^[^.]*|\.(?:json|xml|ini|cfg|conf|config|txt|dat|db|sqlite|vdf|reg|ya?ml|toml|log))$/i;
const PART_OF_WINDOWS = /\/drive_c(?:\/(?:program files|program files \(x86\)|programdata|users(?:\/.*)?))?$/i;
const LEFT_OUT = "[funfa left this out: it may hold a login]\n";

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** The plain files under a folder, shallowest first. It follows no link. */
function* filesUnder(root: string, isSkipped: (path: string) => boolean = () => false): Generator<string> {
  const folders = [""];
  for (const folder of folders) {
    for (const entry of entriesOf(join(root, folder))) {
      const path = join(folder, entry.name);
      if (isSkipped(path)) continue;
      if (entry.isFile()) yield path;
      else if (entry.isDirectory()) folders.push(path);
    }
  }
}

/** Only in an INI file is a value sure to stand on its key's line. */
function withoutLogins(path: string, text: string): string {
  if (!/\.(?:ini|cfg)$/i.test(path)) return LOGIN_WORD.test(text) ? LEFT_OUT : text;
  const isLogin = (line: string) => !line.startsWith("[") && LOGIN_WORD.test(line);
  return text.replace(/^.+/gm, (line) => (isLogin(line) ? "; funfa left out a line that may hold a login" : line));
}

function logText(log: Log): string {
  // Steam's own logs mix in every other game and the account, so only what was cut out for this game is shown.
  const whole = log.kind === "console" || log.kind === "compat" ? null : readPlain(realPathOrSame(log.path), LOG_BYTES);
  return whole ?? [...log.lines.map(({ text }) => text), ...log.tail, ""].join("\n");
}

/** A shortcut's or Lutris's "game folder" can be a launcher's own, or hold a whole prefix. */
function isOnlyTheGame(folder: string, prefixes: string[]): boolean {
  const holdsPrefix =
    prefixes.some((prefix) => isWithin(realPathOrSame(prefix), folder)) || existsSync(join(folder, "user.reg"));
  return !holdsPrefix && !mayHoldLogin(basename(folder)) && !PART_OF_WINDOWS.test(folder);
}

/** The files of a game's folder that may hold a login, each with the text to show in its place. */
function* covers(folder: string): Generator<{ path: string; text: string }> {
  for (const path of filesUnder(folder)) {
    if (DATA_FILE.test(basename(path)) && mayHoldLogin(path)) yield { path, text: LEFT_OUT };
    const real = isSettingsFile(path) ? readPlain(join(folder, path), SETTINGS_BYTES) : null;
    const text = real && withoutLogins(path, real);
    if (text && text !== real) yield { path, text };
  }
}

/**
 * Builds in `scratch` what `bash` may see. A command can encode what it prints, which no scrubber would catch, so the
 * copies are scrubbed beforehand and logins are not there at all.
 */
export function buildMounts(
  scratch: string,
  dossier: Dossier,
  { folder, prefix }: Territory,
  show: (text: string) => string,
): Mount[] {
  const write = (path: string, text: string): string => {
    const target = join(scratch, path);
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, show(text));
    return target;
  };

  const copyOf = (name: string, root: string, settingsFiles: string[] = []): Mount => {
    const files = filesUnder(root, mayHoldLogin).take(MOST_LISTED).toArray();
    write(join(name, LISTING), [...files, files.length < MOST_LISTED ? "" : "[funfa left out the rest]"].join("\n"));
    // Being in the listing shows that no link and no folder of logins lies on the way.
    for (const path of new Set(files).intersection(new Set(settingsFiles))) {
      const text = readPlain(join(root, path), SETTINGS_BYTES);
      if (text !== null) write(join(name, show(path)), withoutLogins(path, text));
    }
    return { from: join(scratch, name), to: `/${name}` };
  };

  const gameMounts = (root: string): Mount[] => {
    const prefixes = [...dossier.prefixes.map(({ path }) => path), ...(prefix ? [prefix] : [])];
    const covered = isOnlyTheGame(root, prefixes) && covers(root).take(MOST_COVERED).toArray();
    if (!covered || covered.length === MOST_COVERED) return [copyOf("game", root, dossier.folder?.settingsFiles)];
    return [
      { from: root, to: "/game" },
      ...covered.map(({ path, text }, index) => ({ from: write(`covers/${index}`, text), to: join("/game", path) })),
    ];
  };

  for (const [index, log] of dossier.logs.entries()) {
    const isFirst = dossier.logs.findIndex(({ kind }) => kind === log.kind) === index;
    write(`logs/${log.kind}${isFirst ? "" : `-${index}`}.log`, logText(log));
  }
  const settingsInPrefix = dossier.prefixes.find(({ path }) => path === prefix)?.settingsFiles;
  return [
    ...(folder && existsSync(folder) ? gameMounts(realPathOrSame(folder)) : []),
    ...(prefix ? [copyOf("prefix", prefix, settingsInPrefix)] : []),
    ...(dossier.logs.length ? [{ from: join(scratch, "logs"), to: "/logs" }] : []),
  ];
}
