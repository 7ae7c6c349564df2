import { join } from "node:path";
import type { Gate } from "@funfa/gate/gate";
import type { AntiCheatStatus } from "@funfa/plan/community";
import type { Emit } from "@funfa/plan/event";
import type { Places } from "@funfa/plan/places";
import { Effect } from "effect";
import { openCache } from "./cache.ts";
import { gatherCommunity, subjectOf } from "./community.ts";
import { makeAsk } from "./http/ask.ts";
import { makeHttp } from "./http/client.ts";
import { download } from "./http/download.ts";
import { makeFetchPage } from "./page.ts";
import { withIndex } from "./reports/with-index.ts";
import { antiCheatFinder } from "./sources/anti-cheat-match.ts";
import { ANTI_CHEAT_LIST, EVERY_GAME } from "./sources/catalogue.ts";
import { makeConsult } from "./sources/consult.ts";
import { searchStore } from "./store.ts";
import type { Web } from "./web.ts";

export interface WebOptions {
  places: Places;
  gate: Gate;
  offline: boolean;
  sourcesSeconds: number;
  emit: Emit;
}

const loaded = <M, A, E>(load: () => Promise<M>, use: (module: M) => Effect.Effect<A, E>): Effect.Effect<A, E> =>
  Effect.flatMap(Effect.promise(load), use);

/** Reads nothing and loads no decoder until it is used. */
export function openWeb({ places, gate, offline, sourcesSeconds, emit }: WebOptions): Web {
  const cache = openCache(join(places.cache, "web"));
  const file = join(places.cache, "reports.sqlite");
  const http = makeHttp({ env: places.env, gate, cache, offline });
  const ask = makeAsk(http, cache, "source");
  const startRound = makeConsult(cache, offline ? null : ask, sourcesSeconds);
  const updates = () => import("./reports/update.ts");

  return {
    community: (query) => Effect.suspend(() => gatherCommunity(startRound(), file, query)),
    searchStore: (query) => Effect.suspend(() => searchStore(startRound(), file, query)),
    antiCheat: Effect.fnUntraced(function* (games) {
      const { value, source } = yield* startRound()(ANTI_CHEAT_LIST, EVERY_GAME);
      const byId = new Map<string, AntiCheatStatus>();
      const find = value && antiCheatFinder(value);
      for (const game of games) {
        const status = find?.(subjectOf(game));
        if (status) byId.set(game.id, status);
      }
      return { byId, source };
    }),
    release: (tool, tag) =>
      loaded(
        () => import("./release.ts"),
        ({ release }) => release(makeAsk(http, cache, "permitted"), tool, tag),
      ),
    download: (url, listedBytes) => download(http, { url, purpose: "download", listedBytes }),
    fetchPage: makeFetchPage(http),
    search: (query) =>
      loaded(
        () => import("./search.ts"),
        ({ search }) => search(http, places.env, query),
      ),
    reportIndex: () => withIndex(file, ({ status }) => status),
    newestDump: () =>
      loaded(updates, ({ newestDump }) => Effect.map(newestDump(ask), ({ name, bytes }) => ({ name, bytes }))),
    updateReports: () => loaded(updates, ({ updateReports }) => updateReports({ http, ask, file, emit })),
  };
}
