import type { Launchers } from "@funfa/launchers/launcher";
import type { SourceStatus } from "@funfa/plan/community";
import { FunfaError } from "@funfa/plan/error";
import type { Game, GameRef } from "@funfa/plan/game";
import { isMisspelt, isTitled, pickGame, rankGames, sameTitle } from "@funfa/plan/name-match";
import { Effect, Option } from "effect";
import { launcherName, recentFirst } from "./game-names.ts";
import type { Choice } from "./player.ts";
import type { Session } from "./session.ts";

/** `nowhere`: there is no launcher, and the store did not answer. */
export type Found = { type: "game"; game: Game } | { type: "nowhere"; source: SourceStatus };

const MOST_CANDIDATES = 20;

const choiceOf = (game: GameRef): Choice<GameRef> => ({
  value: game,
  label: `${game.name} (${launcherName(game)}${game.installed ? "" : ", not installed"})`,
  hint: game.id,
});

/** What no launcher here can say about a game. */
export const UNDESCRIBED = {
  build: "unknown",
  proton: null,
  forcedProton: "",
  launchOptions: "",
  folder: null,
  prefix: null,
} as const;

const storeGame = (ref: GameRef): Game => ({ ...ref, ...UNDESCRIBED });

const describe = (launchers: Launchers, ref: GameRef): Game => launchers.describe([ref])[0] ?? storeGame(ref);

/** The game as its launcher has it now, or null when it is no longer installed. */
export function installedGame(launchers: Launchers, id: string): Game | null {
  const ref = launchers.withId(id);
  return ref ? describe(launchers, ref) : null;
}

function oneOf(session: Session, query: string, games: GameRef[]): Effect.Effect<GameRef, FunfaError> {
  const shown = games.slice(0, MOST_CANDIDATES);
  if (session.player && !session.bypassConfirms) return session.player.choose("Which game?", shown.map(choiceOf));
  return Effect.fail(
    new FunfaError("ambiguous", `"${query}" matches ${games.length} games.`, {
      next: `Run funfa again with ${new Set(shown.map(({ name }) => name)).size < shown.length ? "" : "the full name, or with "}the id.`,
      candidates: shown.map(({ id, name, launcher }) => ({ id, name, launcher })),
    }),
  );
}

const startsLike = (game: GameRef, query: string): boolean =>
  sameTitle(game.name.split(/\s+/, query.trim().split(/\s+/).length).join(" "), query);

/** To someone who has only "Hades II" or "Overlord", "Hades" and "Overload" are other games, owned or in the store. */
const exactElsewhere = Effect.fnUntraced(function* (session: Session, query: string, loose: GameRef[]) {
  const hasTitle = isTitled(query);
  const titled = (game: GameRef): boolean => hasTitle(game.name);
  if (loose.some(titled)) return null;
  const [owned] = session.launchers.uninstalled(hasTitle);
  if (owned) return describe(session.launchers, owned);
  if (!loose.some((game) => startsLike(game, query) || isMisspelt(query, game))) return null;
  const reply = yield* session.web.searchStore(query).pipe(Effect.timeoutOption("1 second"));
  const sold = Option.getOrUndefined(reply)?.games.find(titled);
  return sold && !loose.some((game) => game.id === sold.id) ? storeGame(sold) : null;
});

const findInStore = Effect.fnUntraced(function* (session: Session, query: string): Effect.fn.Return<Found, FunfaError> {
  const { games, source, antiCheat } = yield* session.web.searchStore(query);
  const match = pickGame(query, games);
  if (match.type !== "none") {
    const ref = match.type === "one" ? match.game : yield* oneOf(session, query, match.games);
    return { type: "game", game: installedGame(session.launchers, ref.id) ?? storeGame(ref) };
  }
  const unreached = source.status === "unavailable";
  if (unreached && session.launchers.found.length === 0) return { type: "nowhere", source };
  const store = unreached
    ? `, and Steam's store could not be asked (${source.note ?? "no answer"})`
    : " or in Steam's store";
  return yield* Effect.fail(
    new FunfaError("no_match", `No game matches "${query}" on this computer${store}.`, {
      next: antiCheat
        ? `AreWeAntiCheatYet knows it. Its anti-cheat on Linux: ${antiCheat.status.toLowerCase()}. ${antiCheat.url}`
        : "Check the spelling. `funfa list` shows the games that were found.",
    }),
  );
});

/** Installed games first, then those that a launcher only knows of, then the store. */
export const findGame = Effect.fnUntraced(function* (
  session: Session,
  query: string,
): Effect.fn.Return<Found, FunfaError> {
  const { launchers } = session;
  const byId = installedGame(launchers, query);
  if (byId) return { type: "game", game: byId };
  const installed = pickGame(query, launchers.installed());
  if (installed.type !== "none" && !(installed.type === "one" && installed.exact)) {
    const loose = installed.type === "one" ? [installed.game] : installed.games;
    const exact = yield* exactElsewhere(session, query, loose);
    if (exact) {
      session.notice(`${exact.name} is not installed. If you meant ${loose[0]?.name}, give its full name.`);
      return { type: "game", game: exact };
    }
  }
  const match = installed.type === "none" ? pickGame(query, launchers.uninstalled()) : installed;
  if (match.type === "none") return yield* findInStore(session, query);
  const ref = match.type === "one" ? match.game : yield* oneOf(session, query, match.games);
  return { type: "game", game: describe(launchers, ref) };
});

/** For `funfa` with no name. */
export const browseGames = Effect.fnUntraced(function* (session: Session): Effect.fn.Return<Found, FunfaError> {
  const games = session.launchers.installed().toSorted(recentFirst);
  if (!session.player || games.length === 0) {
    const message = session.player ? "No installed game was found." : "Which game?";
    return yield* Effect.fail(new FunfaError("usage", message, { next: 'Name one: funfa "Elden Ring"' }));
  }
  const choices = games.map((game) => ({ ...game, ...choiceOf(game) }));
  const ref = yield* session.player.choose("Which game?", choices, (typed) => [
    ...new Set([
      ...rankGames(typed, choices),
      ...choices.filter(({ name }) => name.toLowerCase().includes(typed.toLowerCase())),
    ]),
  ]);
  return { type: "game", game: describe(session.launchers, ref) };
});
