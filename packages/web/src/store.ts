import type { SourceStatus } from "@funfa/plan/community";
import type { GameRef } from "@funfa/plan/game";
import { pickGame, rankGames, sameTitle, titleKey } from "@funfa/plan/name-match";
import { Effect } from "effect";
import { withIndex } from "./reports/with-index.ts";
import {
  ANTI_CHEAT_LIST,
  EVERY_GAME,
  PROTONDB,
  STORE_DETAILS,
  STORE_SEARCH,
  type Subject,
  VALVE_RATINGS,
} from "./sources/catalogue.ts";
import type { Consult } from "./sources/consult.ts";
import type { StoreMatches } from "./web.ts";

/** Each costs one of the store's 200 calls in five minutes. */
const MOST_CONFIRMED = 5;
/** The other sources wait for the match, and a search that hangs must leave them some of the deadline. */
const SHARE_FOR_MATCHING = 2 / 3;
const EXTRA = /\b(soundtrack|OST|demo|playtest|artbook|season pass|DLC|dedicated server|trailer)\b/i;
const EDITION = /(?:(?:game of the year|goty|complete|deluxe|standard|ultimate|gold) edition|\bgoty)\W?$/i;

export const NO_SUCH_TITLE = "No Steam game has this title";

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

/** The store lists only what it sells today, in the USA. The report index and the anti-cheat list know more titles. */
const titledElsewhere = Effect.fnUntraced(function* (consult: Consult, indexFile: string, title: string) {
  const key = titleKey(title);
  const listed = (yield* consult(ANTI_CHEAT_LIST, EVERY_GAME)).value?.filter((entry) => entry.titleKey === key) ?? [];
  const reported = (yield* withIndex(indexFile, (index) => index.appsTitled(title))) ?? [];
  const onSteam = listed.flatMap(({ steamId: id, name }) => (id && isAppId(id) ? { id, name } : []));
  const apps = new Map([...onSteam, ...reported].map((app) => [app.id, app]));
  return { apps: [...apps.values()], antiCheat: listed[0]?.status ?? null };
});

/** An app id stands for a game when the store, or failing that any other source, knows it. */
const appNumbered = Effect.fnUntraced(function* (consult: Consult, indexFile: string, id: string) {
  const subject = { id, name: "" };
  const [details, summary, ratings, list, reported] = yield* Effect.all(
    [
      consult(STORE_DETAILS, subject),
      consult(PROTONDB, subject),
      consult(VALVE_RATINGS, subject),
      consult(ANTI_CHEAT_LIST, EVERY_GAME),
      withIndex(indexFile, (index) => index.titleOf(id)),
    ],
    { concurrency: "unbounded" },
  );
  const name =
    details.value?.name ??
    reported ??
    list.value?.find(({ steamId }) => steamId === id)?.name ??
    (summary.value || ratings.value ? `Steam app ${id}` : null);
  return { app: name !== null && details.value?.isGame !== false ? { id, name } : null, source: details.source };
});

/** A whole title outranks an app id, since games are called 140 or 2048 too. Both outrank part of a title. */
export const searchStore = Effect.fnUntraced(function* (
  consult: Consult,
  indexFile: string,
  query: string,
): Effect.fn.Return<StoreMatches> {
  const text = query.trim();
  const [search, byId] = yield* Effect.all(
    [
      consult(STORE_SEARCH, { id: "", name: text }),
      isAppId(text) ? appNumbered(consult, indexFile, text) : Effect.succeed(null),
    ],
    { concurrency: "unbounded" },
  );
  const source = byId?.source.status === "unavailable" ? byId.source : search.source;
  const ranked = rankGames(text, search.value ?? []);
  const exact = yield* onlyGames(consult, ranked.filter(({ name }) => sameTitle(name, text)).slice(0, MOST_CONFIRMED));
  if (exact.length > 0) return { games: exact.map(storeGame), source, antiCheat: null };
  if (byId?.app) return { games: [storeGame(byId.app)], source, antiCheat: null };

  const likeliest = ranked.toSorted((a, b) => Number(EXTRA.test(a.name)) - Number(EXTRA.test(b.name)));
  const [loose, { apps, antiCheat }] = yield* Effect.all(
    [onlyGames(consult, likeliest.slice(0, MOST_CONFIRMED)), titledElsewhere(consult, indexFile, text)],
    { concurrency: "unbounded" },
  );
  return { games: (apps.length > 0 ? apps : loose).map(storeGame), source, antiCheat };
});

/** The one Steam app with this very title, for another launcher's game. */
export const matchByTitle = Effect.fnUntraced(function* (
  consult: Consult,
  indexFile: string,
  title: string,
): Effect.fn.Return<{ app: Subject | null; source: SourceStatus }> {
  // The store finds nothing when the term has words that its own title lacks.
  const name = title.replace(EDITION, "").replace(/(?<![\s:(–-])[\s:(–-]+$/, "") || title;
  const { value, source } = yield* consult(STORE_SEARCH, { id: "", name }, SHARE_FOR_MATCHING);
  const namesakes = (value ?? []).filter((app) => sameTitle(app.name, title)).slice(0, MOST_CONFIRMED);
  // One candidate is confirmed later, beside the other sources, which saves a round trip.
  const sold = namesakes.length > 1 ? yield* onlyGames(consult, namesakes) : namesakes;
  const apps = sold.length > 0 ? sold : ((yield* withIndex(indexFile, (index) => index.appsTitled(title))) ?? []);
  // Steam sells some games and their bundles as two apps.
  const pick = pickGame(title, apps);
  const app = (pick.type === "one" && pick.exact ? pick.game : apps.length === 1 ? apps[0] : null) ?? null;
  if (app || source.status === "unavailable") return { app, source };
  const note = apps.length > 1 ? "Several Steam games have this title" : NO_SUCH_TITLE;
  return { app, source: { ...source, status: "empty", note } };
});
