import { join } from "node:path";
import { findIgnoringCase } from "@funfa/files/paths";
import { FunfaError } from "@funfa/plan/error";
import { withExecutable } from "@funfa/plan/launch-options/template";
import { resolveTool } from "@funfa/plan/resolve-tool";
import { Effect } from "effect";
import { statOf } from "../disk/entry.ts";
import type { Executor } from "../executor.ts";

/** A change of Proton rewrites the prefix at the next launch, and a downgrade deletes its registry. */
export const setProton: Executor<"set_proton"> = Effect.fnUntraced(function* (step, { game, launchers }, changes) {
  const name = step.tool === "" ? "" : resolveTool(step.tool, launchers.setup(game).tools)?.name;
  if (name === undefined) return yield* Effect.fail(new FunfaError("failed", `${step.tool} is not installed.`));
  if (name !== game.forcedProton && game.forcedProton === (step.from ?? game.forcedProton)) yield* changes.backUpSaves;
  return yield* changes.setSetting("proton", name, step.from);
});

export const setLaunchOptions: Executor<"set_launch_options"> = (step, _workshop, changes) =>
  changes.setSetting("launchOptions", step.options, step.from);

export const setSteamInput: Executor<"set_steam_input"> = (step, _workshop, changes) =>
  changes.setSetting("steamInput", step.mode, step.from);

/** Renaming a game's program breaks some games, and Steam restores it, so the swap is made in the launch options. */
export const setExecutable: Executor<"set_executable"> = Effect.fnUntraced(function* (step, { game }, changes) {
  const [from = "", to = ""] = [step.from, step.to].map((path) => {
    const found = game.folder && findIgnoringCase(game.folder, path.replace(/^\/game\//, ""));
    if (game.folder && found && statOf(join(game.folder, found))?.isFile()) return found;
    throw new FunfaError("failed", `${path} is not a program in the game's folder.`);
  });
  return yield* changes.setSetting("launchOptions", withExecutable(game.launchOptions, from, to), game.launchOptions);
});
