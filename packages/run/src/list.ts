import { readLaunchers } from "@funfa/launchers/read";
import type { Game } from "@funfa/plan/game";
import { rankGames } from "@funfa/plan/name-match";
import type { Places } from "@funfa/plan/places";
import { isDeck } from "@funfa/probe/is-deck";
import { recentFirst } from "./game-names.ts";

export interface Listing {
  games: Game[];
  warnings: string[];
  launchersFound: number;
}

/** Best match first; with no query, the most recently played. */
export function listGames(places: Places, query: string): Listing {
  const onDeck = isDeck(places);
  const launchers = readLaunchers(places, { isDeck: () => onDeck });
  const installed = launchers.installed();
  const games = launchers.describe(query ? rankGames(query, installed) : installed.toSorted(recentFirst));
  return { games, warnings: launchers.warnings(), launchersFound: launchers.found.length };
}

export const gameNames = (places: Places): string[] =>
  readLaunchers(places)
    .installed()
    .map((game) => game.name);
