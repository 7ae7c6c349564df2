import { basename, dirname, join } from "node:path";
import type { GameRef } from "@funfa/plan/game";
import { readFile, type Warn } from "../files.ts";
import { at, decode, isRecord, listAt, stringAt } from "../settings/document.ts";
import { json } from "./json.ts";

export interface HeroicGame {
  ref: GameRef;
  appName: string;
  runner: "legendary" | "gog" | "sideload";
  folder: string;
  /** Absolute, or relative to the folder. GOG keeps it among the game's own files instead. */
  executable: string;
  isNative: boolean;
}

export const readJson = (path: string, warn: Warn): unknown => readFile(path, (bytes) => decode(json, bytes), warn);

/** It becomes a file's name. */
const isAppName = (name: string): boolean => /^[^/\0]+$/.test(name) && !name.startsWith(".");

/** Every game that Heroic knows, by id. */
export function readHeroicLibrary(root: string, warn: Warn): Map<string, HeroicGame> {
  const read = (path: string): unknown => readJson(join(root, path), warn);
  const played = read("store/timestamp.json");
  const games = new Map<string, HeroicGame>();

  /** `install` is undefined for a game that is only owned. A later entry replaces an earlier one. */
  function add(runner: HeroicGame["runner"], appName: string, title: string, install: unknown): void {
    if (!isAppName(appName) || at(install, "is_dlc") === true || appName === "gog-redist") return;
    const id = `heroic:${appName}`;
    const executable = stringAt(install, "executable");
    const folder = stringAt(install, "install_path") || (executable.startsWith("/") ? dirname(executable) : "");
    const name = title || games.get(id)?.ref.name || basename(folder) || appName;
    const lastPlayed = Date.parse(stringAt(played, appName, "lastPlayed")) || null;
    const isNative = /^(?:linux|browser)$/i.test(stringAt(install, "platform"));
    const ref: GameRef = { id, name, launcher: "heroic", installed: install !== undefined, lastPlayed };
    games.set(id, { ref, appName, runner, folder, executable, isNative });
  }

  function addListed(runner: HeroicGame["runner"], list: unknown[], trustInstall: boolean): void {
    for (const game of list) {
      if (at(game, "install", "is_dlc") === true) continue;
      const install = trustInstall && at(game, "is_installed") === true ? (at(game, "install") ?? {}) : undefined;
      add(runner, stringAt(game, "app_name"), stringAt(game, "title"), install);
    }
  }

  // The caches give titles and what is owned. They can lag behind the lists of what is installed.
  const epic = read("legendaryConfig/legendary/installed.json");
  addListed("legendary", listAt(read("store_cache/legendary_library.json"), "library"), !epic);
  for (const [appName, game] of Object.entries(epic ?? {}))
    if (isRecord(game)) add("legendary", appName, stringAt(game, "title"), game);
  addListed("gog", listAt(read("store_cache/gog_library.json"), "games"), false);
  for (const game of listAt(read("gog_store/installed.json"), "installed"))
    add("gog", stringAt(game, "appName"), "", game);
  addListed("sideload", listAt(read("sideload_apps/library.json"), "games"), true);
  return games;
}

export function gogExecutable({ appName }: HeroicGame, folder: string, warn: Warn): string {
  const tasks = listAt(readJson(join(folder, `goggame-${appName}.info`), warn), "playTasks");
  return stringAt(
    tasks.find((task) => at(task, "isPrimary")),
    "path",
  );
}
