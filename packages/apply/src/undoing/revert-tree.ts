import { renameSync } from "node:fs";
import { dirname } from "node:path";
import { realPath } from "@funfa/gate/real-path";
import type { FunfaError } from "@funfa/plan/error";
import type { Game } from "@funfa/plan/game";
import { isWithin } from "@funfa/plan/places";
import { Effect } from "effect";
import { inodeAt, statOf } from "../disk/entry.ts";
import { exchange } from "../disk/exchange.ts";
import { listTree } from "../disk/listing.ts";
import { fingerprint } from "../fingerprint.ts";
import type { TreeChange } from "../journal/format.ts";
import { launcherTitle, type Workbench } from "../workbench.ts";
import { backupGone, leftForGood, leftForNow, type Reverted, UNDONE } from "./reverted.ts";

/** The games, installed or not, that run on the Proton in this folder. Heroic puts a word before a Proton's name. */
function usersOf({ workshop: { launchers } }: Workbench, game: Game, folder: string): Game[] {
  launchers.reload();
  const names = launchers
    .setup(game)
    .tools.flatMap((tool) => (tool.folder && isWithin(realPath(tool.folder), folder) ? [tool.name] : []));
  const isIt = (used: string | null): boolean => names.some((name) => used === name || used?.endsWith(` ${name}`));
  return launchers
    .describe([...launchers.installed(), ...launchers.uninstalled()])
    .filter(({ proton, forcedProton }) => isIt(proton) || isIt(forcedProton));
}

const whyItMustStay = Effect.fnUntraced(function* (
  workbench: Workbench,
  game: Game,
  { path, role, kept }: TreeChange,
): Effect.fn.Return<Reverted | null, FunfaError> {
  if (role === "plain") return null;
  const [user, ...others] = role === "tool" && kept === null ? usersOf(workbench, game, path) : [];
  if (user) {
    const who = others.length > 0 ? `${user.name} and ${others.length} more use` : `${user.name} uses`;
    return leftForGood(`${who} this Proton, so it stays installed at ${path}`);
  }
  if (yield* (yield* workbench.settings).ensureClosed) return null;
  return leftForNow(
    `${launcherTitle(game)} is running, so ${path} was left. Close it, then run: funfa undo ${workbench.journal.story.run}`,
  );
});

/** The old tree's inode, or else the backup's presence, tells how far the swap got, so this can be run again. */
export const revertTree = Effect.fnUntraced(function* (
  workbench: Workbench,
  game: Game,
  change: TreeChange,
  justMade: boolean,
): Effect.fn.Return<Reverted, FunfaError> {
  const { path, role, kept, placed, oldInode } = change;
  const isThere = statOf(path) !== undefined;
  if (oldInode && inodeAt(path) === oldInode) return UNDONE;
  if (kept !== null && !statOf(kept)) return isThere && !oldInode ? UNDONE : backupGone(path);
  if (isThere) {
    if (placed === null || fingerprint(path, role, listTree(path)) !== placed) {
      const what = role === "prefix" ? `The game has saved in ${path}` : `${path} has changed`;
      return leftForGood(`${what} since, so it was left as it is.${kept ? ` The earlier one is at ${kept}` : ""}`);
    }
    const obstacle = justMade ? null : yield* whyItMustStay(workbench, game, change);
    if (obstacle) return obstacle;
    if (kept !== null && oldInode && exchange(path, kept)) return UNDONE;
    renameSync(path, workbench.stores.keptPath(path));
  }
  if (kept === null) return UNDONE;
  if (!statOf(dirname(path))) return leftForGood(`The folder that held ${path} is gone. What it held is at ${kept}`);
  renameSync(kept, path);
  return UNDONE;
});
