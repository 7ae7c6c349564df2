import type { FunfaError } from "@funfa/plan/error";
import type { Game, GameRef, LauncherName, Packaging, SettingName, Setup } from "@funfa/plan/game";
import type { Effect, Scope } from "effect";

/** A setting's value, with what its launcher needs to put the file's bytes back. The journal stores it as JSON. */
export interface SettingState {
  /** "" when unset; for `proton`, the forced tool. */
  value: string;
  memo?: unknown;
}

export type SettingResult =
  { route: "file" | "live" | "restart" } | { route: "for_you"; instructions: string; paste?: string };

export interface SettingsAccess {
  /** Asks whether Steam may be restarted. Run at most once, and only when that route is open. */
  mayRestart: Effect.Effect<boolean>;
  /** The executor's one way to change a file: it backs up, checks free space and replaces atomically. */
  replaceFile(path: string, bytes: Uint8Array): void;
}

export interface GameSettings {
  read(name: SettingName): Effect.Effect<SettingState, FunfaError>;
  /** Fails when the value is no longer `expected`. Any route but `for_you` has read the value back. */
  write(name: SettingName, to: SettingState, expected: string): Effect.Effect<SettingResult, FunfaError>;
  /** True when the launcher is closed, or could be closed with the player's consent. */
  ensureClosed: Effect.Effect<boolean, FunfaError>;
}

/** Every launcher on this computer, as one. Reading is synchronous, and a corrupt file becomes a warning. */
export interface Launchers {
  found: { launcher: LauncherName; packaging: Packaging; root: string; libraries: string[] }[];
  /** Files that could not be read and drives that are missing, as met so far. */
  warnings(): string[];
  /** Account names and ids, for the scrubber. */
  accounts(): string[];
  /** Installed games, those on an unmounted drive included. */
  installed(): GameRef[];
  /** One of `installed`, without reading the rest. */
  withId(id: string): GameRef | null;
  /** Games that a launcher knows of but has not installed. Asking for few names is much faster. */
  uninstalled(isWanted?: (name: string) => boolean): GameRef[];
  describe(games: readonly GameRef[]): Game[];
  setup(game: Game): Setup;
  /** Reads the launchers' files afresh from here on. */
  reload(): void;
  /** Whether the game, or anything in its prefix, runs now. */
  isGameRunning(game: Game): boolean;
  /** True too where funfa cannot tell. */
  isLauncherRunning(game: Game): boolean;
  /** A Steam that was closed for these changes starts again when the scope ends. */
  openSettings(game: Game, access: SettingsAccess): Effect.Effect<GameSettings, never, Scope.Scope>;
}
