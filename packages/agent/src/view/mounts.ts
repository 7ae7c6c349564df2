import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Territory } from "@funfa/gate/gate";
import { realPathOrSame } from "@funfa/gate/real-path";
import type { Mount } from "@funfa/gate/sandbox";
import type { Dossier } from "@funfa/plan/dossier";
import type { Log } from "@funfa/plan/evidence";
import { mayHoldLogin } from "@funfa/plan/prefix-layout";
import { MB } from "@funfa/plan/units";
import { isOnlyTheGame, loginFiles, SETTINGS_BYTES, withoutLogins } from "./logins.ts";
import { filesUnder, readPlain } from "./plain-files.ts";

export const LISTING = "FILES.txt";

const MOST_LISTED = 20_000;
const LOG_BYTES = 2 * MB;
/** Each is a mount of its own. A folder with more is shown as a prefix is. */
const MOST_COVERED = 100;

function logText(log: Log): string {
  // Steam's own logs mix in every other game and the account, so only what was cut out for this game is shown.
  const whole = log.kind === "console" || log.kind === "compat" ? null : readPlain(realPathOrSame(log.path), LOG_BYTES);
  return whole ?? [...log.lines.map(({ text }) => text), ...log.tail, ""].join("\n");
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
    const covered = isOnlyTheGame(root, dossier) && loginFiles(root).take(MOST_COVERED).toArray();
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
