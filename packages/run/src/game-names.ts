import type { GameRef, LauncherName } from "@funfa/plan/game";

const LAUNCHER_NAMES = { steam: "Steam", shortcut: "added to Steam", heroic: "Heroic", lutris: "Lutris" };

export const launcherName = (game: { launcher: LauncherName }): string => LAUNCHER_NAMES[game.launcher];

export const recentFirst = (a: GameRef, b: GameRef): number =>
  (b.lastPlayed ?? 0) - (a.lastPlayed ?? 0) || (a.name < b.name ? -1 : 1);
