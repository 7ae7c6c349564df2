import type { ValveRating } from "./community.ts";

export type LauncherName = "steam" | "shortcut" | "heroic" | "lutris";
export type Packaging = "native" | "flatpak" | "snap";

/** Enough to match a name against. Times here and everywhere are Unix milliseconds. */
export interface GameRef {
  /** An app id, `heroic:<appName>` or `lutris:<slug>`. */
  id: string;
  name: string;
  launcher: LauncherName;
  installed: boolean;
  lastPlayed: number | null;
}

export interface Game extends GameRef {
  /** The build that would start now. */
  build: "windows" | "native" | "unknown";
  /** Internal name of the tool in effect, whoever chose it. */
  proton: string | null;
  /** The tool that the player forced for this game; "" for none. */
  forcedProton: string;
  launchOptions: string;
  /** Null when the game has none, or its launcher names a folder too wide to be a game's. */
  folder: string | null;
  /** The `pfx` folder: the one that holds `drive_c`. Null until the first launch. */
  prefix: string | null;
}

export interface CompatTool {
  /** The internal name, which `set_proton` takes. */
  name: string;
  displayName: string;
  family: "valve" | "GE-Proton" | "proton-cachyos" | "wine" | "other";
  /** Major and minor: [10, 25] for GE-Proton10-25, [5, 13] for proton_513. Null for Experimental and Hotfix. */
  version: [number, number] | null;
  /** Null when it is not on disk. Steam fetches Valve's own builds on demand. */
  folder: string | null;
  runtimeAppId: string | null;
  /** Lutris fetches this build by itself, so having no folder is no fault. */
  fetchedOnDemand?: true;
}

/** One of Steam's installed helpers: a Steam Linux Runtime, or an anti-cheat runtime. */
export interface SteamRuntime {
  appId: string;
  name: string;
  folder: string;
  /** What is wrong with its files, in words. */
  damage: string[];
}

export type SteamInputMode = "off" | "default" | "on";

/** A log that may exist. Steam's `console` and `compat` logs mix all games. */
export interface LogPlace {
  kind: "proton" | "console" | "compat" | "launcher" | "given";
  path: string;
}

/** What the launcher knows about one game. */
export interface Setup {
  packaging: Packaging;
  /** The launcher's own data folder. */
  root: string;
  library: string | null;
  /** The library that holds the game, when its drive is not mounted. */
  unmountedLibrary: string | null;
  /** Why the game's folder or its Proton cannot be read, a sentence each. They may well be there. */
  unreadable: string[];
  /** The id that Steam's logs use: the app id, or a shortcut's 20-digit id. */
  logId: string;
  /** An absolute path, or a publisher's URL such as link2ea://. */
  executable: string | null;
  /** Download size in bytes of each build that exists; 0 when unknown. */
  builds: { windows?: number; native?: number };
  state: ("update-needed" | "files-missing" | "corrupt")[];
  /** Every `pfx` folder of this game, the one in use first. */
  prefixes: string[];
  /** Names of other games that use the same prefix. */
  prefixSharedWith: string[];
  tools: CompatTool[];
  /** Where a new Proton build belongs. */
  toolsFolder: string;
  runtimes: SteamRuntime[];
  steamInput: SteamInputMode | null;
  /** Valve's ratings from Steam's own cache, which need no network. */
  ratings: ValveRating[];
  logs: LogPlace[];
}

/** The launcher's settings that a step can change. */
export type SettingName = "proton" | "launchOptions" | "steamInput";
