import { readFileSync } from "node:fs";
import { join } from "node:path";
import { placesFrom } from "../../../plan/src/places.ts";
import { put, scratch } from "../../../plan/test/support/scratch.ts";
import { type Files, makePrefix, makeProton, putAll, windowsProgram } from "./game-files.ts";

export interface HeroicGame {
  appName: string;
  name: string;
  store?: "legendary" | "gog" | "sideload";
  files?: Files;
  prefix?: Files;
  /** Merged into its file under GamesConfig; false for no such file. */
  settings?: Record<string, unknown> | false;
  /** What Heroic logged at the last launch. */
  log?: string;
}

/** Heroic in a scratch home, or in that of a `steamHome`, with GE-Proton9-27 as its default. */
export function heroicHome({ home = scratch(), flatpak = false, games = [] as HeroicGame[] } = {}) {
  const sandbox = join(home, ".var/app/com.heroicgameslauncher.hgl");
  const root = flatpak ? join(sandbox, "config/heroic") : join(home, ".config/heroic");
  const putJson = (path: string, data: unknown) => put(join(root, path), JSON.stringify(data, null, 2));
  const addTool = (name: string) => makeProton(join(root, "tools/proton", name), name, "1628350");
  const wineVersion = { bin: join(addTool("GE-Proton9-27"), "proton"), name: "Proton - GE-Proton9-27", type: "proton" };
  const shared = { wineVersion, enviromentOptions: [], wrapperOptions: [] };
  putJson("config.json", {
    defaultSettings: { ...shared, winePrefix: "~/Games/Heroic/Prefixes/default" },
    version: "v0",
  });

  const made = games.map(({ appName, name, store = "legendary", ...game }) => {
    const folder = join(home, "Games/Heroic", name);
    const winePrefix = join(home, "Games/Heroic/Prefixes", name);
    const playTasks = JSON.stringify({ playTasks: [{ isPrimary: true, path: "Game.exe" }] });
    putAll(folder, {
      "Game.exe": windowsProgram(),
      ...(store === "gog" && { [`goggame-${appName}.info`]: playTasks }),
      ...game.files,
    });
    const settings = { autoInstallDxvk: true, ...shared, winePrefix, ...game.settings };
    if (game.settings !== false)
      putJson(`GamesConfig/${appName}.json`, { [appName]: settings, version: "v0", explicit: true });
    const log = join(flatpak ? sandbox : home, `.local/state/Heroic/logs/games/${appName}_${store}/launch.log`);
    if (game.log) put(log, game.log);
    const settingsFile = join(root, `GamesConfig/${appName}.json`);
    return {
      id: `heroic:${appName}`,
      appName,
      name,
      store,
      folder,
      prefix: makePrefix(join(winePrefix, "pfx"), game.prefix),
      settingsFile,
      log,
    };
  });
  const [epic, gog, byHand] = ["legendary", "gog", "sideload"].map((store) =>
    made.filter((game) => game.store === store),
  );
  const epicEntry = ({ appName, name, folder }) => [
    appName,
    { title: name, install_path: folder, executable: "Game.exe", is_dlc: false },
  ];
  putJson("legendaryConfig/legendary/installed.json", Object.fromEntries(epic.map(epicEntry)));
  putJson("gog_store/installed.json", {
    installed: gog.map(({ appName, folder }) => ({ appName, install_path: folder, platform: "windows" })),
  });
  putJson("store_cache/gog_library.json", {
    games: gog.map(({ appName, name }) => ({ app_name: appName, title: name })),
  });
  putJson("sideload_apps/library.json", {
    games: byHand.map(({ appName, name, folder }) => ({
      app_name: appName,
      title: name,
      is_installed: true,
      install: { executable: join(folder, "Game.exe"), platform: "Windows" },
    })),
  });

  const env = { HOME: home };
  const settingsOf = (appName: string) =>
    JSON.parse(readFileSync(join(root, `GamesConfig/${appName}.json`), "utf8"))[appName];
  return { home, root, env, places: placesFrom(env, home), games: made, addTool, settingsOf };
}
