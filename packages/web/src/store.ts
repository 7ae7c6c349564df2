import type { SourceStatus } from "@funfa/plan/community";
import type { GameRef } from "@funfa/plan/game";
import { rankGames, sameTitle } from "@funfa/plan/name-match";
import { Effect } from "effect";
import { STORE_DETAILS, STORE_SEARCH, type Subject } from "./sources/catalogue.ts";
import type { Consult } from "./sources/consult.ts";

/** Each costs one of the store's 200 calls in five minutes. */
const MOST_CONFIRMED = 5;
const EXTRA = /\b(soundtrack|OST|demo|playtest|artbook|season pass|DLC|dedicated server|trailer)\b/i;
const EDITION = /(?:game of the year|goty|complete|deluxe|standard|ultimate|gold) edition\W?$/i;

export const isAppId = (text: string): boolean => /^[1-9]\d{0,9}$/.test(text);

/** Search lists soundtracks and add-ons as apps too. Where their details cannot be had, the name has to tell. */
const onlyGames = (consult: Consult, apps: readonly Subject[]): Effect.Effect<Subject[]> =>
  Effect.filter(
    apps,
    (app) => Effect.map(consult(STORE_DETAILS, app), ({ value }) => value?.isGame ?? !EXTRA.test(app.name)),
    { concurrency: "unbounded" },
  );

const storeGame = ({ id, name }: Subject): GameRef => ({
  id,
  name,
  launcher: "steam",
  installed: false,
  lastPlayed: null,
});

export const searchStore = Effect.fnUntraced(function* (consult: Consult, query: string) {
  const text = query.trim();
  const [{ value, source }, byId] = yield* Effect.all(
    [
      consult(STORE_SEARCH, { id: "", name: text }),
      isAppId(text) ? consult(STORE_DETAILS, { id: text, name: "" }) : Effect.succeed(null),
    ],
    { concurrency: "unbounded" },
  );
  const ranked = rankGames(text, value ?? []);
  const exact = ranked.filter(({ name }) => sameTitle(name, text));
  const likeliest = ranked.toSorted((a, b) => Number(EXTRA.test(a.name)) - Number(EXTRA.test(b.name)));
  let games = yield* onlyGames(consult, exact.slice(0, MOST_CONFIRMED));
  if (games.length === 0) games = yield* onlyGames(consult, likeliest.slice(0, MOST_CONFIRMED));
  if (byId?.value?.isGame && games.length === 0) {
    return { games: [storeGame({ id: text, name: byId.value.name })], source: byId.source };
  }
  return { games: games.map(storeGame), source };
});

/** The Steam apps with this very title. More than one means that the title does not tell which game it is. */
export function appsTitled(consult: Consult, title: string): Effect.Effect<{ apps: Subject[]; source: SourceStatus }> {
  // The store finds nothing when the term has words that its own title lacks.
  const name = title.replace(EDITION, "").replace(/(?<![\s:(–-])[\s:(–-]+$/, "") || title;
  return Effect.flatMap(consult(STORE_SEARCH, { id: "", name }), ({ value, source }) => {
    const namesakes = (value ?? []).filter((app) => sameTitle(app.name, title)).slice(0, MOST_CONFIRMED);
    // One candidate is confirmed later, beside the other sources, which saves a round trip.
    const confirmed = namesakes.length > 1 ? onlyGames(consult, namesakes) : Effect.succeed(namesakes);
    return Effect.map(confirmed, (apps) => ({ apps, source }));
  });
}
