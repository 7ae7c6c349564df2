import { closeSync, openSync, readFileSync, readSync } from "node:fs";
import { basename, join } from "node:path";
import { addedActiveSetting, carriesCode } from "@funfa/gate/loaded-files";
import { type FileState, HEAD_BYTES, programChange, programKind } from "@funfa/gate/program-code";
import { realPath } from "@funfa/gate/real-path";
import { FunfaError } from "@funfa/plan/error";
import { whyNotAGame } from "@funfa/plan/not-a-game";
import { MB } from "@funfa/plan/units";
import type { Workshop } from "./applier.ts";
import { hashFile, modeOf, statOf } from "./disk/entry.ts";
import { listTree } from "./disk/listing.ts";
import { STORE_PREFIX } from "./journal/layout.ts";
import { storiesOf } from "./runs.ts";
import { startFiles } from "./start-files.ts";

const MOST_SETTINGS_BYTES = MB;

/** Null unless a plain file is there. */
export function fileStateAt(path: string): FileState | null {
  const stats = statOf(path);
  if (!stats?.isFile()) return null;
  const head = Buffer.alloc(HEAD_BYTES);
  const file = openSync(path, "r");
  try {
    return { head: head.subarray(0, readSync(file, head)), mode: modeOf(stats) };
  } finally {
    closeSync(file);
  }
}

function filesBySize(folder: string | null): Map<number, string[]> {
  if (!folder) return new Map();
  const root = realPath(folder);
  const files = [...listTree(root, (path) => path.includes(STORE_PREFIX))].filter(([, stats]) => stats.isFile());
  const groups = Map.groupBy(files, ([, stats]) => stats.size);
  return new Map([...groups].map(([size, group]) => [size, group.map(([path]) => join(root, path))]));
}

function refuseActiveSetting(path: string, staged: string): void {
  const textAt = (file: string): string => {
    const stats = statOf(file);
    if (!stats?.isFile()) return "";
    if (stats.size <= MOST_SETTINGS_BYTES) return readFileSync(file, "latin1");
    throw new FunfaError("refused", `${path} is too large to check for settings that start programs.`);
  };
  const setting = addedActiveSetting(path, () => [textAt(path), textAt(staged)]);
  if (setting === null) return;
  const what = "a setting that can run a program or reach outside the game";
  throw new FunfaError("refused", `${path} would gain ${what}, so nothing was changed: ${setting.slice(0, 80)}`);
}

/**
 * The floor on program code, for files that a plan's own words or command produced. The check that it returns takes
 * the path and the staged file, and gives the mode to commit that with, or throws.
 */
export function programCheck(
  workshop: Workshop,
  start = startFiles(workshop),
): (path: string, staged: string) => number {
  const { places, game, gate } = workshop;
  const loadedKind = (path: string): string | null =>
    carriesCode(path) || start.includes(path) ? "start-up code" : null;
  let bySize: Map<number, string[]> | undefined;
  let trusted: Set<string> | undefined;
  const hashes = new Map<string, string>();
  const twinsOf = (staged: string, sha256: string): string[] => {
    bySize ??= filesBySize(gate.territory.folder);
    return (bySize.get(statOf(staged)?.size ?? -1) ?? []).filter((path) => {
      if (!hashes.has(path)) hashes.set(path, hashFile(path));
      return hashes.get(path) === sha256;
    });
  };

  return (path, staged) => {
    const [before, after] = [fileStateAt(path), fileStateAt(staged)];
    if (!after) throw new FunfaError("refused", `${path} would not be an ordinary file.`);
    const mode = after.mode & 0o777;
    start.refuseDisplacing(path);
    refuseActiveSetting(path, staged);
    const kind = programChange(path, before, after) ?? loadedKind(path);
    if (!kind) return mode;
    // What would pass for data from now on can be edited, and a shell runs any text that is marked executable.
    const vouchedMode = (programChange(path, after, after) ?? loadedKind(path)) ? mode : mode & ~0o111;
    const sha256 = hashFile(staged);
    trusted ??= new Set(storiesOf(places, game.id).flatMap((story) => story.trusted));
    if (trusted.has(sha256)) return vouchedMode;
    // The twin must be a program itself. Otherwise one step could write a script as notes.txt, and the next rename it.
    const twins = twinsOf(staged, sha256).map((twin) => ({ twin, state: fileStateAt(twin) }));
    const isSafeName = whyNotAGame(basename(path)) === null;
    const tool = twins.map(({ twin }) => basename(twin)).find((name) => isSafeName && whyNotAGame(name));
    if (tool) throw new FunfaError("refused", `${tool} ${whyNotAGame(tool)}, so it may not be renamed to ${path}.`);
    if (twins.some(({ twin, state }) => state && (programKind(twin, state.head) || carriesCode(twin))))
      return vouchedMode;
    // Steam marks a Windows game's data files executable too. A copy of one is data, and needs no such mark.
    const plain = { ...after, mode: mode & ~0o111 };
    if (
      twins.some(({ state }) => state && state.mode & 0o111) &&
      !before &&
      !(programChange(path, null, plain) ?? loadedKind(path))
    ) {
      return plain.mode;
    }
    throw new FunfaError(
      "refused",
      `${path} would be ${kind} that is neither the game's own nor from the download allow-list, so nothing was changed.`,
    );
  };
}
