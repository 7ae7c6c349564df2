import { closeSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { type FileState, HEAD_BYTES, programChange, programKind } from "@funfa/gate/program-code";
import { realPath } from "@funfa/gate/real-path";
import { FunfaError } from "@funfa/plan/error";
import type { Workshop } from "./applier.ts";
import { hashFile, modeOf, statOf } from "./disk/entry.ts";
import { listTree } from "./disk/listing.ts";
import { STORE_PREFIX } from "./journal/layout.ts";
import { storiesOf } from "./runs.ts";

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

/**
 * The floor on program code, for files that a plan's own words or command produced. The check that it returns takes
 * the path and the staged file, and gives the mode to commit that with, or throws.
 */
export function programCheck({ places, game, gate }: Workshop): (path: string, staged: string) => number {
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
    const kind = programChange(path, before, after);
    if (!kind) return mode;
    const sha256 = hashFile(staged);
    trusted ??= new Set(storiesOf(places, game.id).flatMap((story) => story.trusted));
    if (trusted.has(sha256)) return mode;
    // The twin must be a program itself. Otherwise one step could write a script as notes.txt, and the next rename it.
    const twins = twinsOf(staged, sha256).map((twin) => ({ twin, state: fileStateAt(twin) }));
    if (twins.some(({ twin, state }) => state && programKind(twin, state.head))) return mode;
    // Steam marks a Windows game's data files executable too. A copy of one is data, and needs no such mark.
    const plain = { ...after, mode: mode & ~0o111 };
    if (twins.some(({ state }) => state && state.mode & 0o111) && !before && !programChange(path, null, plain)) {
      return plain.mode;
    }
    throw new FunfaError(
      "refused",
      `${path} would be ${kind} that is neither the game's own nor from the download allow-list, so nothing was changed.`,
    );
  };
}
