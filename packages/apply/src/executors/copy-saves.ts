import { existsSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { programKind } from "@funfa/gate/program-code";
import { realPath } from "@funfa/gate/real-path";
import { FunfaError } from "@funfa/plan/error";
import { isWithin } from "@funfa/plan/places";
import { counted } from "@funfa/plan/units";
import { nativeSaveFolders } from "@funfa/probe/game/native-saves";
import { Effect } from "effect";
import type { Workshop } from "../applier.ts";
import { copyListed } from "../disk/copy-tree.ts";
import { bytesOf, type Listing, listTree } from "../disk/listing.ts";
import type { Changes, Executor, Move } from "../executor.ts";
import { copyKeys, gameKeys, readRegistry, writeRegistry } from "../formats/registry.ts";
import { fileStateAt } from "../program-check.ts";
import { listSaves } from "../saves.ts";
import { refuseRunning } from "../workbench.ts";

interface End {
  path: string;
  isPrefix: boolean;
}

function endAt(given: string, { game, launchers, places }: Workshop): End {
  const setup = launchers.setup(game);
  const path = realPath(given === "/prefix" ? (game.prefix ?? given) : given);
  if (setup.prefixes.some((prefix) => realPath(prefix) === path)) return { path, isPrefix: true };
  if (nativeSaveFolders(places, game, setup).some((folder) => realPath(folder) === path))
    return { path, isPrefix: false };
  throw new FunfaError("refused", `${given} is not one of the places where ${game.name} keeps its saves.`);
}

/** The folder of a prefix that answers to a native build's save folder: Unity's own place, or one of the same name. */
function counterpart(prefix: string, native: string): string {
  const unity = native.split("/unity3d/")[1];
  if (unity) return join(prefix, "drive_c/users/steamuser/AppData/LocalLow", unity);
  const name = basename(native).toLowerCase().replace(/^\./, "");
  const namesakes = [...listSaves(prefix)]
    .filter(([path, stats]) => stats.isDirectory() && basename(path).toLowerCase() === name)
    .map(([path]) => join(prefix, path));
  const outermost = namesakes.filter((path) => !namesakes.some((other) => other !== path && isWithin(path, other)));
  if (outermost.length === 1 && outermost[0]) return outermost[0];
  throw new FunfaError("failed", `funfa cannot tell which folder of the Windows build answers to ${native}`, {
    next: "Start the Windows build once, so that it makes its save folder, then try again.",
  });
}

/** Ordinary files only, and no programs: a save is data. */
const savesIn = (root: string, listing: Listing): Listing =>
  new Map(
    [...listing].filter(([path]) => {
      const state = fileStateAt(join(root, path));
      return state !== null && programKind("", state.head) === null;
    }),
  );

/** Many games save in the registry. */
function registryMove(from: string, to: string, changes: Changes): Move[] {
  const [source, path] = [join(from, "user.reg"), join(to, "user.reg")];
  const keys = existsSync(source) && existsSync(path) ? gameKeys(readRegistry(source)) : [];
  if (keys.length === 0) return [];
  const registry = readRegistry(path);
  copyKeys(keys, registry);
  const staged = join(changes.staging(path, 0), "user.reg");
  writeFileSync(staged, writeRegistry(registry));
  return [
    { path, staged, view: { subject: path, after: `${counted(keys.length, "key")} of the game's own copied in` } },
  ];
}

/** Files that only the destination has stay. */
export const copySaves: Executor<"copy_saves"> = Effect.fnUntraced(function* (step, workshop, changes) {
  const [from, to] = [endAt(step.from, workshop), endAt(step.to, workshop)];
  if (from.path === to.path) return yield* Effect.fail(new FunfaError("refused", "Both ends are the same folder."));
  refuseRunning(workshop, workshop.game);
  const both = from.isPrefix && to.isPrefix;
  const source = from.isPrefix && !both ? counterpart(from.path, to.path) : from.path;
  const target = to.isPrefix && !both ? counterpart(to.path, from.path) : to.path;
  const saves = savesIn(source, both ? listSaves(source) : listTree(source));

  const staged = changes.staging(join(target, "saves"), bytesOf(saves));
  yield* copyListed(source, saves, staged);
  const moves = [...saves.keys()].map((name): Move => {
    const path = realPath(join(target, name));
    if (!isWithin(path, to.path)) {
      throw new FunfaError("refused", `${join(target, name)} is a link that leads out of ${to.path}`);
    }
    return { path, staged: join(staged, name), view: { subject: path, after: `copied from ${join(source, name)}` } };
  });
  moves.push(...(both ? registryMove(source, target, changes) : []));
  if (moves.length === 0) return yield* Effect.fail(new FunfaError("failed", `There are no saves in ${source}`));
  changes.commit(moves, { together: true });
  return {
    status: "applied",
    detail: `Copied ${counted(saves.size, "file")}. Those that they replaced are in the backups.`,
  };
});
