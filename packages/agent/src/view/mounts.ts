import { type Dirent, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Territory } from "@funfa/gate/gate";
import { realPathOrSame } from "@funfa/gate/real-path";
import type { Mount } from "@funfa/gate/sandbox";
import type { Dossier } from "@funfa/plan/dossier";
import type { Log } from "@funfa/plan/evidence";
import { isWithin } from "@funfa/plan/places";
import { MB } from "@funfa/plan/units";
import { readPlain } from "./read-plain.ts";

export const LISTING = "FILES.txt";

const MOST_LISTED = 20_000;
const SETTINGS_BYTES = MB / 4;
const LOG_BYTES = 2 * MB;

/** Where Steam, publishers' launchers and browsers keep logins. */
const LOGIN_FOLDER =
  /^(?:steam|battle\.net|blizzard entertainment|origin|ea desktop|ubisoft game launcher|social club|epicgameslauncher|epic online services|gog galaxy|galaxy|riot client|webcache\w*|cookies)$/i;
const LAUNCHER_FOLDER = /(?:^|\/)(?:rockstar games|epic games)\/launcher$/i;
const LOGIN_WORD = /passw|token|secret|ticket|cookie|credential|session.?(?:id|key)|auth|login|e-?mail|api.?key/i;

const holdsLogins = (path: string): boolean =>
  LAUNCHER_FOLDER.test(path) || LOGIN_FOLDER.test(path.slice(path.lastIndexOf("/") + 1));

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** The plain files under a folder, shallowest first. It follows no link and enters no folder of logins. */
function listFiles(root: string): string[] {
  const files: string[] = [];
  const folders = [""];
  for (const folder of folders) {
    if (files.length + folders.length > MOST_LISTED) return [...files, "[funfa left out the rest]"];
    for (const entry of entriesOf(join(root, folder))) {
      const path = join(folder, entry.name);
      if (entry.isFile()) files.push(path);
      else if (entry.isDirectory() && !holdsLogins(path)) folders.push(path);
    }
  }
  return files;
}

/** Only in an INI file is a value sure to stand on its key's line. */
function withoutLogins(path: string, text: string): string {
  if (!/\.(?:ini|cfg)$/i.test(path))
    return LOGIN_WORD.test(text) ? "[funfa left this out: it may hold a login]\n" : text;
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
  const isPartOfWindows = /\/drive_c(?:\/(?:program files|program files \(x86\)|programdata|users(?:\/[^/]+)?))?$/i;
  const isLaunchers = holdsLogins(folder) || holdsLogins(dirname(folder));
  return !holdsPrefix && !isLaunchers && !isPartOfWindows.test(folder);
}

/**
 * Builds in `scratch` what `bash` may see. A command can encode what it prints, which no scrubber would catch, so the
 * copies are scrubbed beforehand and logins are not there at all.
 */
export function buildMounts(
  scratch: string,
  dossier: Dossier,
  territory: Territory,
  show: (text: string) => string,
): Mount[] {
  const write = (path: string, text: string) => {
    const target = join(scratch, path);
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, show(text));
  };
  const copyOf = (name: string, root: string, settingsFiles: string[]): Mount => {
    const files = holdsLogins(root) || holdsLogins(dirname(root)) ? [] : listFiles(root);
    write(join(name, LISTING), `${files.join("\n")}\n`);
    // Being in the listing shows that no link and no folder of logins lies on the way.
    for (const path of new Set(files).intersection(new Set(settingsFiles))) {
      const text = /\.reg$/i.test(path) ? null : readPlain(join(root, path), SETTINGS_BYTES);
      if (text !== null) write(join(name, show(path)), withoutLogins(path, text));
    }
    return { from: join(scratch, name), to: `/${name}` };
  };

  const mounts: Mount[] = [];
  const folder = territory.folder && realPathOrSame(territory.folder);
  const prefixes = [...dossier.prefixes.map(({ path }) => path), ...(territory.prefix ? [territory.prefix] : [])];
  if (folder && existsSync(folder)) {
    const settingsFiles = dossier.folder?.settingsFiles ?? [];
    mounts.push(
      isOnlyTheGame(folder, prefixes) ? { from: folder, to: "/game" } : copyOf("game", folder, settingsFiles),
    );
  }
  if (territory.prefix) {
    const known = dossier.prefixes.find(({ path }) => path === territory.prefix);
    mounts.push(copyOf("prefix", territory.prefix, known?.settingsFiles ?? []));
  }
  for (const [index, log] of dossier.logs.entries()) {
    const isFirst = dossier.logs.findIndex(({ kind }) => kind === log.kind) === index;
    write(`logs/${log.kind}${isFirst ? "" : `-${index}`}.log`, logText(log));
  }
  return dossier.logs.length ? [...mounts, { from: join(scratch, "logs"), to: "/logs" }] : mounts;
}
