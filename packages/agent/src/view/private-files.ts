import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import type { Gate } from "@funfa/gate/gate";
import { loginCover } from "@funfa/gate/logins";
import { filesUnder } from "@funfa/gate/plain-files";
import { realPathOrSame } from "@funfa/gate/real-path";
import { writablePath } from "@funfa/gate/writable-path";
import type { Dossier } from "@funfa/plan/dossier";
import { isWithin } from "@funfa/plan/places";
import { mayHoldLogin } from "@funfa/plan/prefix-layout";
import type { Step } from "@funfa/plan/step";

const PART_OF_WINDOWS = /\/drive_c(?:\/(?:program files|program files \(x86\)|programdata|users(?:\/.*)?))?$/i;

/** A shortcut's or Lutris's "game folder" can be a launcher's own, or hold a whole prefix. */
export function isOnlyTheGame(folder: string, { game, prefixes }: Dossier): boolean {
  const isInside = (prefix: string | null) => prefix !== null && isWithin(realPathOrSame(prefix), folder);
  const holdsPrefix =
    [game.prefix, ...prefixes.map(({ path }) => path)].some(isInside) || existsSync(join(folder, "user.reg"));
  return !holdsPrefix && !mayHoldLogin(basename(folder)) && !PART_OF_WINDOWS.test(folder);
}

/** Whether a path of a plan is or holds a file that passes `test`. One that cannot be written holds none. */
export function holdsFile(gate: Gate, given: string, test: (folder: string, path: string) => boolean): boolean {
  try {
    const real = writablePath(gate, given);
    const isFile = statSync(real).isFile();
    // As `bash` is shown it, a file of the game's is private by the names of its folders too.
    const game = gate.territory.folder && realPathOrSame(gate.territory.folder);
    const root = game && isWithin(real, game) ? game : isFile ? dirname(real) : real;
    const passes = (path: string): boolean => test(root, relative(root, join(real, path)));
    return isFile ? passes("") : filesUnder(real).some(passes);
  } catch {
    return false;
  }
}

export const isLogin = (folder: string, path: string): boolean => loginCover(folder, path) !== null;

/**
 * A command could leave a copy of a login where a later run's `bash` would find it, and an edit could take away the very
 * word by which it is known.
 */
export function loginRefusal(step: Step, gate: Gate): string | null {
  const paths = step.kind === "apply_command" ? step.writes : step.kind === "edit" ? [step.path] : [];
  const path = paths.find((each) => holdsFile(gate, each, isLogin));
  if (!path) return null;
  return `${path} may hold a login, so no command or edit of yours may change it. Name fewer files, or use set_ini.`;
}
