import type { Game } from "@funfa/plan/game";
import { loadConfig } from "@funfa/run/config/load";
import { launcherName } from "@funfa/run/game-names";
import { interruptions } from "@funfa/run/interruptions";
import { listGames } from "@funfa/run/list";
import type { Handler } from "../main.ts";
import { places } from "../places.ts";
import { answer } from "../terminal/answer.ts";
import { type Page, tell } from "../terminal/page.ts";

function renderGame(page: Page, game: Game): void {
  const runsWith = game.build === "native" ? "Linux build" : (game.proton ?? "no Proton chosen");
  page.say(`${game.name} (${launcherName(game)}, id ${game.id}): ${runsWith}`);
  if (game.launchOptions) page.exact(game.launchOptions, 4);
}

export const list: Handler = async (call) => {
  // Nothing in it bears on the list, but a broken file should not wait for a plan to be noticed.
  await loadConfig(places);
  const query = call.words.join(" ").trim();
  const { games, warnings, launchersFound } = listGames(places, query);
  for (const warning of [...interruptions(places), ...warnings]) tell(warning);
  answer(call, { games }, (page) => {
    for (const game of games) renderGame(page, game);
    if (games.length > 0) return page;
    if (launchersFound === 0)
      return page.say("Steam, Heroic and Lutris were not found. If Steam is installed, set STEAM_DIR to its folder.");
    return page.say(query ? `No installed game matches "${query}".` : "No game is installed.");
  });
  return 0;
};
