import { join } from "node:path";
import { entriesOf, statOf } from "@funfa/files/paths";
import { readText } from "@funfa/files/read";
import type { Evidence } from "@funfa/plan/evidence";
import type { Game, Setup } from "@funfa/plan/game";
import type { Places } from "@funfa/plan/places";
import { type GameHome, gameHome } from "./game-home.ts";
import { newestSaveAmong, saveFolderTurn } from "./saves.ts";
import { walk } from "./walk.ts";

/** Folders in which engines and porters keep one folder for each game. */
const SHARED_FOLDERS = [
  "feral-interactive",
  "aspyr-media",
  "Larian Studios",
  "Paradox Interactive",
  "godot/app_userdata",
];

const squashed = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** Unity names the company and the product in `app.info`, and saves under those names. */
function unityFolders(folder: string, home: GameHome): string[] {
  return entriesOf(folder)
    .filter(({ name }) => name.endsWith("_Data"))
    .map(({ name }) => readText(join(folder, name, "app.info"), 512)?.split(/\r?\n/, 2) ?? [])
    .filter((names) => names.length === 2 && names.every((name) => /^[^./][^/]*$/.test(name)))
    .map((names) => join(home.configHome, "unity3d", ...names));
}

/** No list says where a native build saves, so these are the usual places that bear the game's name. */
export function nativeSaveFolders(places: Places, game: Game, setup: Setup): string[] {
  // A shortcut can be any program, such as a browser, whose folder is no save.
  if (game.launcher === "shortcut" || (game.build !== "native" && setup.builds.native === undefined)) return [];
  const home = gameHome(places, setup);
  const names = [game.name, game.folder?.split("/").at(-1) ?? ""].map(squashed).filter((name) => name.length > 2);
  const byName = [home.dataHome, home.configHome]
    .flatMap((base) => [base, ...SHARED_FOLDERS.map((shared) => join(base, shared))])
    .filter(statOf)
    .flatMap((base) =>
      entriesOf(base)
        .filter(({ name }) => names.includes(squashed(name)))
        .map(({ name }) => join(base, name)),
    );
  return [...byName, ...(game.folder ? unityFolders(game.folder, home) : [])].filter((path) =>
    statOf(path)?.isDirectory(),
  );
}

export const readNativeSaves = (places: Places, game: Game, setup: Setup): Evidence["nativeSaves"] =>
  nativeSaveFolders(places, game, setup).map((path) => ({
    path,
    newestSave: newestSaveAmong(path, walk(path, { starts: [""], visit: saveFolderTurn })),
  }));
