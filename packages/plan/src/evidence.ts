import type { LogPlace } from "./game.ts";
import type { PublisherLauncher } from "./prefix-layout.ts";

export interface LogLine {
  /** Cut to a bounded length around the sign. */
  text: string;
  /** How often the same line came, leaving aside its time and thread. */
  count: number;
}

/** What is kept of one log, cut to this game's last launch. */
export interface Log extends LogPlace {
  bytes: number;
  /** When that launch last wrote to it. */
  modified: number;
  /** The fields of a Proton log's header: Proton, SteamGameId, Command, Options and the rest. */
  header: Record<string, string>;
  /** Nothing follows the header. */
  headerOnly: boolean;
  /** Distinct lines that hold one of the signs asked for, in the log's order. */
  lines: LogLine[];
  /** The last lines that are not traces. */
  tail: string[];
  /** Bytes in the middle that were not read, when the log is past the size limit. */
  skippedBytes: number;
}

/** Paths are relative to the game's folder. */
export interface Program {
  path: string;
  bits: 32 | 64 | null;
  /** Lower-case names of the DLLs that it imports. */
  imports: string[];
  dotnet: boolean;
}

export interface GameFolder {
  /** The program that the launcher starts, then the other notable ones. */
  programs: Program[];
  /** The program that the launcher names is not there. */
  executableMissing: boolean;
  engine: string | null;
  antiCheat: { name: "EasyAntiCheat" | "BattlEye" | "other"; path: string }[];
  /** DLLs named like Windows' own (winhttp, dinput8, xinput1_3, dxgi) beside a program; `name` has no extension. */
  proxyDlls: { name: string; path: string }[];
  modLoaders: { name: string; path: string }[];
  /** Lower-case names of the DLLs that the game ships. */
  dlls: string[];
  /** Settings files, and other `.dll` and `.asi` files beside a program that no program imports. */
  settingsFiles: string[];
  looseLibraries: string[];
  /** The file that shows Denuvo, if any. */
  denuvo: string | null;
}

export interface Prefix {
  /** The `pfx` folder. */
  path: string;
  /** The Proton that last set it up. */
  version: string | null;
  verbs: string[];
  dllOverrides: Record<string, string>;
  windowsVersion: string | null;
  /** What is wrong with it, in words. */
  damage: string[];
  ownedByOther: boolean;
  publisherLaunchers: PublisherLauncher[];
  /** The game's settings files (Engine.ini and the like) relative to the prefix: none that could hold a login. */
  settingsFiles: string[];
  newestSave: number | null;
}

/** A fix of umu-protonfixes, read as text. */
export interface Protonfix {
  /** A file's path or a URL. */
  from: string;
  /** The game's Proton runs it already. */
  active: boolean;
  python: string;
}

/** What a Proton build on disk reads and does unasked. */
export interface ProtonBuild {
  /** The tool's internal name. */
  name: string;
  /** Variables named in its scripts; null when they could not be read or name none. */
  variables: string[] | null;
  /** Its built-in flags for this game, such as noesync. */
  flags: string[];
  cpuLimit: number | null;
}

/** What was read on this computer about one game. */
export interface Evidence {
  folder: GameFolder | null;
  /** The one in use first. */
  prefixes: Prefix[];
  logs: Log[];
  /** One for each installed tool. */
  protonBuilds: ProtonBuild[];
  protonfix: Protonfix | null;
  /** Save folders of a native build. */
  nativeSaves: { path: string; newestSave: number | null }[];
}
