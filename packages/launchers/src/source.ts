import type { Game, GameRef, SettingName, Setup } from "@funfa/plan/game";
import type { Places } from "@funfa/plan/places";
import type { Warn } from "./files.ts";
import type { Launchers, SettingState } from "./launcher.ts";
import { type Process, userProcesses } from "./processes.ts";
import type { SteamInstall } from "./steam/installs.ts";

/** What every launcher's reader is given. */
export interface Context {
  places: Places;
  warn: Warn;
  isDeck(): boolean;
  /** Heroic and Lutris also use the Proton builds that the player installed for Steam. */
  steamToolFolders: string[];
  /** The real path of a folder that exists and is narrow enough to be one game's; else null. */
  ownFolder(path: string): string | null;
}

/** Where and how one setting of one game is kept. `read` and `write` throw on a file that they cannot parse. */
export interface StoredSetting {
  path: string;
  read(bytes: Buffer | null): SettingState;
  /** Null when there should be no file. */
  write(bytes: Buffer | null, to: SettingState): Buffer | null;
  /** One spelling for values that mean the same. */
  normalise?(value: string): string;
}

/** One install of one launcher. It keeps what it has read. */
export interface Source {
  found: Launchers["found"][number];
  /** Set for Steam, whose settings can also be changed while it runs. */
  steam?: SteamInstall;
  accounts(): string[];
  installed(): GameRef[];
  /** One of `installed`, without reading the rest. */
  withId(id: string): GameRef | null;
  uninstalled(isWanted: (name: string) => boolean): GameRef[];
  describe(game: GameRef): Game;
  setup(game: Game): Omit<Setup, "prefixSharedWith">;
  /** Games whose prefix may be another's too. */
  chosenPrefixes(): { game: GameRef; prefix: string }[];
  isLauncher(process: Process): boolean;
  /** Null when funfa cannot store it, and the player must. */
  stored(game: Game, name: SettingName): StoredSetting | null;
  /** Where to click to set a value by hand. */
  byHand(game: Game, name: SettingName, value: string): { instructions: string; paste?: string };
}

/** True too where funfa cannot tell. */
export const isRunning = (source: Source, places: Places): boolean =>
  userProcesses(places)?.some(source.isLauncher) ?? true;
