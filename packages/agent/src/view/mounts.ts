import { existsSync, mkdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Territory } from "@funfa/gate/gate";
import { loginCover, SETTINGS_BYTES, withoutLogins } from "@funfa/gate/logins";
import { filesUnder, readPlain } from "@funfa/gate/plain-files";
import { realPathOrSame } from "@funfa/gate/real-path";
import type { Mount } from "@funfa/gate/sandbox";
import type { Dossier } from "@funfa/plan/dossier";
import type { Log } from "@funfa/plan/evidence";
import { isSettingsFile, mayHoldLogin } from "@funfa/plan/prefix-layout";
import { savesIn } from "@funfa/plan/save-names";
import { MB } from "@funfa/plan/units";
import { isOnlyTheGame } from "./private-files.ts";

export const LISTING = "FILES.txt";

const MOST_LISTED = 20_000;
const LOG_BYTES = 2 * MB;
/** Each is a mount of its own. A folder with more is shown as a prefix is. */
const MOST_COVERED = 100;
const SAVE_LEFT_OUT = "[funfa left this out: it is a save. Its name and date are real, its size is not]\n";

/** What to show in place of a private file of the game's folder. Null for any other. */
function coverOf(root: string, path: string): string | null {
  const cover = loginCover(root, path);
  if (cover !== null || savesIn(path) === null) return cover;
  return isSettingsFile(path) ? readPlain(join(root, path), SETTINGS_BYTES) : SAVE_LEFT_OUT;
}

function logText(log: Log): string {
  // Steam's own logs mix in every other game and the account, so only what was cut out for this game is shown.
  const whole = log.kind === "console" || log.kind === "compat" ? null : readPlain(realPathOrSame(log.path), LOG_BYTES);
  return whole ?? [...log.lines.map(({ text }) => text), ...log.tail, ""].join("\n");
}

/**
 * Builds in `scratch` what `bash` may see. A command can encode what it prints, which no scrubber would catch, so the
 * copies are scrubbed beforehand, and logins and saves are not there at all.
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
    const asListing = () => [copyOf("game", root, dossier.folder?.settingsFiles)];
    if (!isOnlyTheGame(root, dossier)) return asListing();
    const covered = new Set<string>();
    let written = 0;
    for (const path of filesUnder(root)) {
      const text = coverOf(root, path);
      if (text === null) continue;
      // One mount covers a whole folder of saves.
      covered.add(savesIn(path) ?? path);
      if (covered.size > MOST_COVERED || ++written > MOST_LISTED) return asListing();
      const modified = statSync(join(root, path), { throwIfNoEntry: false })?.mtime ?? 0;
      utimesSync(write(join("covers", path), text), modified, modified);
    }
    return [
      { from: root, to: "/game" },
      ...[...covered].map((path) => ({ from: join(scratch, "covers", path), to: join("/game", path) })),
    ];
  };

  mkdirSync(join(scratch, "logs"), { recursive: true });
  for (const [index, log] of dossier.logs.entries()) {
    const isFirst = dossier.logs.findIndex(({ kind }) => kind === log.kind) === index;
    write(`logs/${log.kind}${isFirst ? "" : `-${index}`}.log`, logText(log));
  }
  const settingsInPrefix = dossier.prefixes.find(({ path }) => path === prefix)?.settingsFiles;
  return [
    ...(folder && existsSync(folder) ? gameMounts(realPathOrSame(folder)) : []),
    ...(prefix ? [copyOf("prefix", prefix, settingsInPrefix)] : []),
    { from: join(scratch, "logs"), to: "/logs" },
  ];
}
