import { existsSync, readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { realFolder } from "@funfa/files/paths";
import type { Game } from "@funfa/plan/game";
import { once } from "@funfa/plan/once";
import { isWithin, type Places } from "@funfa/plan/places";

export interface Process {
  /** As the kernel has it: at most 15 characters. */
  name: string;
  startedAt(): number;
  argv(): string[];
  env(): Map<string, string>;
  program(): string;
}

const MS_PER_TICK = 10;

/** A process can end, or guard its details, at any moment. */
function orEmpty(read: () => string): string {
  try {
    return read();
  } catch {
    return "";
  }
}

/** A container with its own processes and its own home has its own launchers too. Flatpak keeps the player's home. */
function isInOtherHome(folder: string, process: Process, home: string): boolean {
  const [theirs, ours] = [folder, "/proc/self"].map((each) => orEmpty(() => readlinkSync(`${each}/ns/pid`)));
  const theirHome = theirs && theirs !== ours && process.env().get("HOME");
  return theirHome ? !isWithin(realFolder(theirHome) ?? theirHome, realFolder(home) ?? home) : false;
}

function processAt(folder: string): Process | null {
  const read = (file: string): string => orEmpty(() => readFileSync(`${folder}/${file}`, "utf8"));
  const stat = orEmpty(() => (statSync(folder).uid === process.getuid?.() ? read("stat") : ""));
  const nameEnd = stat.lastIndexOf(")");
  const fields = stat.slice(nameEnd + 2).split(" ");
  if (!stat || fields[0] === "Z") return null;
  const variable = (line: string): [string, string] => [
    line.slice(0, line.indexOf("=")),
    line.slice(line.indexOf("=") + 1),
  ];
  return {
    name: stat.slice(stat.indexOf("(") + 1, nameEnd),
    startedAt: () => Date.now() - Number.parseFloat(read("../uptime")) * 1000 + Number(fields[19]) * MS_PER_TICK,
    argv: once(() => read("cmdline").split("\0")),
    env: once(() => new Map(read("environ").split("\0").filter(Boolean).map(variable))),
    program: () => orEmpty(() => readlinkSync(`${folder}/exe`)),
  };
}

/** This user's other processes. Null where they cannot be seen: with no /proc, or from inside a Flatpak. */
export function userProcesses({ home }: Places): Process[] | null {
  if (!existsSync("/proc/self/stat") || existsSync("/.flatpak-info")) return null;
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name) && Number(name) !== process.pid)
    .flatMap((pid) => {
      const found = processAt(`/proc/${pid}`);
      return found && !isInOtherHome(`/proc/${pid}`, found, home) ? [found] : [];
    });
}

/** Steam starts every game under its `reaper`. */
export const isSteamLaunch = (process: Process): boolean =>
  process.name === "reaper" && process.argv().includes("SteamLaunch");

/** A shell that merely has WINEPREFIX set is not Wine. */
const isWine = (process: Process): boolean =>
  /^wine|\.exe$/i.test(process.name) || /^wine/.test(basename(process.program()));

/** Whether a process is the game, or runs in one of its prefixes. */
export function belongsTo(process: Process, game: Game, prefixes: readonly string[]): boolean {
  if (isSteamLaunch(process)) return process.argv().includes(`AppId=${game.id}`);
  if (game.folder && isWithin(process.program(), game.folder)) return true;
  if (!isWine(process)) return false;
  const env = process.env();
  // A sandboxed Steam sees the prefix under another path, which still holds the id.
  if (env.get("WINEPREFIX")?.includes(`/compatdata/${game.id}/`) || env.get("SteamAppId") === game.id) return true;
  const used = realFolder(env.get("WINEPREFIX") ?? `${env.get("HOME")}/.wine`);
  return prefixes.some(
    (prefix) => used === realFolder(prefix) || (basename(prefix) === "pfx" && used === dirname(prefix)),
  );
}
