import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { placesFrom } from "../../../plan/src/places.ts";
import { put, scratch } from "../../../plan/test/support/scratch.ts";
import { type Files, makePrefix, makeProton, putAll, windowsProgram } from "./game-files.ts";
import { appinfoVdf, binaryVdf, numbered, type Tree, textVdf, textVdfValue } from "./vdf.ts";

const ROOTS = {
  native: ".local/share/Steam",
  debian: ".steam/debian-installation",
  flatpak: ".var/app/com.valvesoftware.Steam/.local/share/Steam",
  snap: "snap/steam/common/.local/share/Steam",
};

const SNIPER = "1628350";
const VALVE_TOOLS = [
  { key: "proton_experimental", id: "1493710", name: "Proton Experimental", runtime: "4183110", installed: true },
  { key: "proton_11", id: "4628710", name: "Proton 11.0", runtime: "4183110", installed: false },
  { key: "proton_10", id: "3658110", name: "Proton 10.0", runtime: SNIPER, installed: true, aliases: "proton-stable" },
  { key: "proton_9", id: "2805730", name: "Proton 9.0", runtime: SNIPER, installed: true },
  { key: "proton_8", id: "2348590", name: "Proton 8.0", runtime: SNIPER, installed: false },
];

const RUNTIMES = {
  sniper: { id: SNIPER, name: "Steam Linux Runtime 3.0 (sniper)", folder: "SteamLinuxRuntime_sniper" },
  four: { id: "4183110", name: "Steam Linux Runtime 4.0", folder: "SteamLinuxRuntime_4" },
  easyAntiCheat: { id: "1826330", name: "Proton EasyAntiCheat Runtime", folder: "Proton EasyAntiCheat Runtime" },
  battlEye: { id: "1161040", name: "Proton BattlEye Runtime", folder: "Proton BattlEye Runtime" },
};

export const ACCOUNT = { id: 2002, name: "deckplayer", id64: "76561197960267730" };
export const BROTHERHOOD = { id: "48190", name: "Assassin's Creed Brotherhood", exe: "ACBSP.exe" };

interface Settings {
  /** The forced tool. */
  proton?: string;
  launchOptions?: string;
  steamInput?: "off" | "default" | "on";
  /** Unix seconds. */
  lastPlayed?: number;
  /** Files in the game's folder. */
  files?: Files;
  /** False for a game never launched; else files in its `pfx` folder. */
  prefix?: false | Files;
  prefixVersion?: string;
}

export interface SteamGame extends Settings {
  id: string;
  name: string;
  exe?: string;
  bits?: 32 | 64;
  /** It has a Linux build too, which is the one installed unless `proton` is given. */
  native?: boolean;
  /** False for a game that only appinfo knows. */
  installed?: boolean;
  /** From `addLibrary`. */
  library?: string;
  stateFlags?: number;
  /** Category 1 is unsupported, 2 playable, 3 verified. Display 2 is a blocker, 3 a caveat, 4 a pass. */
  deck?: { category: number; tests?: [display: number, token: string][]; runtime?: string };
  /** The tool that Valve picks for it. */
  valveProton?: string;
}

export interface SteamOptions {
  home?: string;
  packaging?: keyof typeof ROOTS;
  games?: SteamGame[];
  /** Default: sniper and four. */
  runtimes?: (keyof typeof RUNTIMES)[];
  /** Steam's default tool: proton_10 unless given, none when null. */
  defaultProton?: string | null;
  appinfoVersion?: 27 | 28 | 29;
}

function appInfo(game: SteamGame, exe: string): Tree {
  const systems = game.native ? ["windows", "linux"] : ["windows"];
  const tests = game.deck?.tests?.map(([display, token]) => ({
    display,
    token: `#SteamDeckVerified_TestResult_${token}`,
  }));
  const deck = game.deck && {
    category: game.deck.category,
    tests: numbered(tests ?? []),
    configuration: { recommended_runtime: game.deck.runtime ?? (game.native ? "native" : "proton-stable") },
  };
  const launch = systems.map((oslist) => ({ executable: oslist === "linux" ? "start.sh" : exe, config: { oslist } }));
  const depots = systems.map((oslist) => ({ config: { oslist }, manifests: { public: { download: "2000000000" } } }));
  return {
    common: { name: game.name, type: "Game", oslist: systems.join(), ...(deck && { steam_deck_compatibility: deck }) },
    config: { launch: numbered(launch) },
    depots: numbered(depots),
  };
}

/**
 * A Steam install in a scratch home, with Valve's Protons and runtimes. Each `add` writes Steam's files afresh, so add
 * everything before funfa changes them. Pass the same `home` twice for two installs side by side.
 */
export function steamHome(options: SteamOptions = {}) {
  const { home = scratch(), packaging = "native", defaultProton = "proton_10" } = options;
  const root = join(home, ROOTS[packaging]);
  const userConfig = join(root, `userdata/${ACCOUNT.id}/config`);
  const files = {
    config: join(root, "config/config.vdf"),
    loginUsers: join(root, "config/loginusers.vdf"),
    libraryFolders: join(root, "steamapps/libraryfolders.vdf"),
    appinfo: join(root, "appcache/appinfo.vdf"),
    localConfig: join(userConfig, "localconfig.vdf"),
    shortcuts: join(userConfig, "shortcuts.vdf"),
  };
  const libraries = new Map<string, Tree>([[root, {}]]);
  const info = new Map<string, Tree>();
  const mapping: Tree = defaultProton ? { 0: { name: defaultProton, config: "", priority: 75 } } : {};
  const [played, input, valvePicks, compatTools, users]: Tree[] = [{}, {}, {}, {}, {}];
  const shortcuts: Tree[] = [];

  function save() {
    const steam = (inner: Tree) => ({ Software: { Valve: { Steam: inner } } });
    put(files.config, textVdf({ InstallConfigStore: steam({ Rate: 30000, CompatToolMapping: mapping }) }));
    const local = { ...steam({ apps: played }), apps: input, Offline: { Ticket: "LOGIN-CANARY" } };
    put(files.localConfig, textVdf({ UserLocalConfigStore: local }));
    put(files.loginUsers, textVdf({ users }));
    put(
      files.libraryFolders,
      textVdf({ libraryfolders: numbered([...libraries].map(([path, apps]) => ({ path, apps }))) }),
    );
    info.set("891390", {
      common: { type: "Config" },
      extended: { compat_tools: compatTools, app_mappings: valvePicks },
    });
    put(files.appinfo, appinfoVdf(info, options.appinfoVersion));
    if (shortcuts.length > 0) put(files.shortcuts, binaryVdf({ shortcuts: numbered(shortcuts) }));
  }

  const saving =
    <A extends unknown[], R>(add: (...args: A) => R) =>
    (...args: A) => {
      const added = add(...args);
      save();
      return added;
    };

  function install(id: string, name: string, installdir: string, library = root, StateFlags = 4) {
    put(
      join(library, `steamapps/appmanifest_${id}.acf`),
      textVdf({ AppState: { appid: id, name, StateFlags, installdir } }),
    );
    Object.assign(libraries.get(library) ?? {}, { [id]: 1 });
    return join(library, "steamapps/common", installdir);
  }

  /** Returns the `pfx` folder. */
  function addPrefix(id: string, { library = root, version = "10.1000-105", files = {} as Files } = {}) {
    const data = join(library, "steamapps/compatdata", id);
    putAll(data, { version: `${version}\n`, "pfx.lock": "" });
    return makePrefix(join(data, "pfx"), files);
  }

  function configure(id: string, game: Settings, windows: boolean, library = root) {
    if (game.proton) mapping[id] = { name: game.proton, config: "", priority: 250 };
    if (game.steamInput) input[id] = { UseSteamControllerConfig: ["off", "default", "on"].indexOf(game.steamInput) };
    const version = game.prefixVersion ?? (game.proton?.startsWith("GE-") ? game.proton : undefined);
    if (windows && game.prefix !== false) addPrefix(id, { library, version, files: game.prefix });
    return join(library, "steamapps/compatdata", id, "pfx");
  }

  function addGame(game: SteamGame) {
    const { id, name, exe = "Game.exe", library = root, launchOptions: LaunchOptions } = game;
    info.set(id, appInfo(game, exe));
    if (game.valveProton) valvePicks[id] = { appid: Number(id), tool: game.valveProton };
    if (game.installed === false) return { id, name, folder: "", prefix: "" };
    const folder = install(id, name, name.replace(/[^\p{L}\d ]/gu, ""), library, game.stateFlags);
    const windows = !game.native || Boolean(game.proton);
    if (!windows) put(join(folder, "start.sh"), "#!/bin/sh\n", 0o755);
    else if (exe.includes("://")) mkdirSync(folder, { recursive: true });
    else put(join(folder, exe.replaceAll("\\", "/")), windowsProgram(game.bits));
    putAll(folder, game.files);
    played[id] = {
      LastPlayed: game.lastPlayed ?? 1_760_000_000,
      ...(LaunchOptions !== undefined && { LaunchOptions }),
    };
    return { id, name, folder, prefix: configure(id, game, windows, library) };
  }

  function addShortcut(game: Settings & { name: string; id?: string; exe?: string; startDir?: string }) {
    const { name, id = String(0x9000_0000 + shortcuts.length), exe = join(home, "Games", name, "Game.exe") } = game;
    const folder = join(put(exe, windowsProgram()), "..");
    putAll(folder, game.files);
    const StartDir = `"${game.startDir ?? folder}"`;
    shortcuts.push({
      appid: Number(id),
      AppName: name,
      Exe: `"${exe}"`,
      StartDir,
      LaunchOptions: game.launchOptions ?? "",
      LastPlayTime: game.lastPlayed ?? 0,
      tags: {},
    });
    return { id, name, folder, prefix: configure(id, game, Boolean(game.proton)) };
  }

  /** Installs GE-Proton or another custom build, and returns its folder. */
  function addTool(name = "GE-Proton10-25", { runtime = SNIPER, files = {} as Files, folder = name } = {}) {
    const tool = { install_path: ".", display_name: name, from_oslist: "windows", to_oslist: "linux" };
    const manifest = textVdf({ compatibilitytools: { compat_tools: { [name]: tool } } });
    return makeProton(join(root, "compatibilitytools.d", folder), name, runtime, {
      "compatibilitytool.vdf": manifest,
      ...files,
    });
  }

  function addLibrary(path = join(home, "run/media/SD Card")) {
    mkdirSync(join(path, "steamapps"), { recursive: true });
    libraries.set(path, {});
    return path;
  }

  /** The account with the highest `timestamp` is the one in use. */
  function addAccount(id: number, name: string, timestamp: number) {
    users[String(76561197960265728n + BigInt(id))] = {
      AccountName: name,
      PersonaName: `${name} persona`,
      Timestamp: timestamp,
    };
    return put(join(root, `userdata/${id}/config/localconfig.vdf`), textVdf({ UserLocalConfigStore: {} }));
  }

  for (const { key, id, name, runtime, installed, aliases = "" } of VALVE_TOOLS) {
    compatTools[key] = {
      appid: Number(id),
      display_name: name,
      from_oslist: "windows",
      require_tool_appid: Number(runtime),
      aliases,
    };
    info.set(id, { common: { name, type: "Tool" } });
    if (installed) makeProton(install(id, name, name), key.replace("_", "-"), runtime);
  }
  for (const key of options.runtimes ?? (["sniper", "four"] as const)) {
    const { id, name, folder } = RUNTIMES[key];
    const path = install(id, name, folder);
    info.set(id, { common: { name, type: "Tool" } });
    put(join(path, "_v2-entry-point"), "#!/bin/sh\n", 0o755);
    put(
      join(path, "toolmanifest.vdf"),
      textVdf({ manifest: { version: 2, commandline: "/_v2-entry-point --verb=%verb% --" } }),
    );
  }
  addAccount(ACCOUNT.id, ACCOUNT.name, 1_760_000_000);
  const games = (options.games ?? []).map(addGame);
  save();
  if (packaging === "native" || packaging === "debian") {
    mkdirSync(join(home, ".steam"), { recursive: true });
    for (const link of ["root", "steam"]) symlinkSync(root, join(home, ".steam", link));
  }

  const read = (file: string, path: string) => textVdfValue(readFileSync(file, "utf8"), path);
  const env = { HOME: home };
  return {
    home,
    root,
    files,
    env,
    places: placesFrom(env, home),
    /** What `options.games` made, in order. */
    games,
    toolsFolder: join(root, "compatibilitytools.d"),
    addGame: saving(addGame),
    addShortcut: saving(addShortcut),
    addLibrary: saving(addLibrary),
    addAccount: saving(addAccount),
    addTool,
    addPrefix,
    /** These read the files as they are now; undefined means that the key is absent. */
    protonOf: (id: string) =>
      read(files.config, `InstallConfigStore/Software/Valve/Steam/CompatToolMapping/${id}/name`),
    launchOptionsOf: (id: string) =>
      read(files.localConfig, `UserLocalConfigStore/Software/Valve/Steam/apps/${id}/LaunchOptions`),
    steamInputOf: (id: string) => read(files.localConfig, `UserLocalConfigStore/apps/${id}/UseSteamControllerConfig`),
    shortcutOptionsOf: (name: string) =>
      readFileSync(files.shortcuts, "utf8").split(`AppName\0${name}\0`)[1]?.split("LaunchOptions\0")[1]?.split("\0")[0],
  };
}
