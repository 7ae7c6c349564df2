import { existsSync } from "node:fs";
import type { Community, HandheldCard, SourceStatus } from "@funfa/plan/community";
import type { GameRef } from "@funfa/plan/game";
import type { Machine } from "@funfa/plan/machine";
import { Effect } from "effect";
import { withIndex } from "./reports/with-index.ts";
import { antiCheatFinder } from "./sources/anti-cheat-match.ts";
import * as catalogue from "./sources/catalogue.ts";
import type { Answer, Consult } from "./sources/consult.ts";
import { cardFor } from "./sources/handheld-match.ts";
import { isAppId, matchByTitle, NO_SUCH_TITLE } from "./store.ts";
import type { CommunityQuery } from "./web.ts";

type Subject = catalogue.Subject;

const SKIPPED = Effect.succeed(null);

/** A shortcut's number is not an app id. */
export const subjectOf = ({ id, name, launcher }: GameRef): Subject => ({
  id: launcher === "steam" && isAppId(id) ? id : "",
  name,
});

/** Narrows what a source gave to this game or machine, which may leave nothing. */
function narrowed<T, U>({ value, source }: Answer<T>, pick: (value: T) => U | null): Answer<U> {
  const picked = value === null ? null : pick(value);
  return { value: picked, source: value !== null && picked === null ? { ...source, status: "empty" } : source };
}

/** Credits the very page that was read, where the answer names one. */
function statusOf({ value, source }: Answer<unknown>): SourceStatus {
  const { url, from } = (value ?? {}) as { url?: string; from?: string };
  return { ...source, url: url ?? from ?? source.url };
}

/** The card's launch options are a stranger's shell text, shown for copying. */
async function withSafeOptions(answer: Answer<HandheldCard>, machine: Machine): Promise<Answer<HandheldCard>> {
  const card = answer.value;
  if (!card?.launchOptions) return answer;
  const { isUsable } = await import("./reports/options.ts");
  if (isUsable(card.launchOptions, machine)) return answer;
  const settings = [
    ...card.settings,
    "The report also has launch options that funfa cannot vouch for on this machine.",
  ];
  return { ...answer, value: { ...card, launchOptions: null, settings } };
}

function askAll(consult: Consult, indexFile: string, app: Subject, query: CommunityQuery) {
  const { machine, game } = query;
  const ifApp = <T>(source: catalogue.Source<T>, wanted = true): Effect.Effect<Answer<T> | null> =>
    app.id && wanted ? consult(source, app) : SKIPPED;
  const isHandheld = machine.device.kind === "steam-deck" || machine.device.kind === "handheld";
  const reports = Effect.promise(() => import("./reports/digest.ts")).pipe(
    Effect.flatMap(({ digestReports }) => withIndex(indexFile, (index) => digestReports(index, app, query))),
  );
  const handheld = Effect.flatMap(ifApp(catalogue.DECK_SETTINGS, isHandheld), (cards) => {
    const card = cards && narrowed(cards, (all) => cardFor(all, machine.device));
    return card ? Effect.promise(() => withSafeOptions(card, machine)) : SKIPPED;
  });
  return Effect.all(
    {
      details: ifApp(catalogue.STORE_DETAILS),
      ratings: ifApp(catalogue.VALVE_RATINGS),
      protonDb: ifApp(catalogue.PROTONDB),
      wiki: consult(catalogue.WIKI, app),
      thread: ifApp(catalogue.PROTON_TRACKER),
      handheld,
      // A fix is written for Steam's own copy of the game.
      protonfix: ifApp(catalogue.PROTONFIXES, query.wantProtonfix && game.launcher === "steam"),
      reports: app.id && existsSync(indexFile) ? reports : SKIPPED,
    },
    { concurrency: "unbounded" },
  );
}

const askAboutGame = Effect.fnUntraced(function* (consult: Consult, indexFile: string, query: CommunityQuery) {
  const own = subjectOf(query.game);
  const match = own.id ? null : yield* matchByTitle(consult, indexFile, own.name);
  const app = match?.app ?? own;
  const answers = yield* askAll(consult, indexFile, app, query);
  if (match?.app && answers.details?.value?.isGame === false) {
    const search = { ...match.source, status: "empty", note: NO_SUCH_TITLE } satisfies SourceStatus;
    return { app: own, search, answers: yield* askAll(consult, indexFile, own, query) };
  }
  return { app, search: match?.source, answers };
});

export const gatherCommunity = Effect.fnUntraced(function* (
  consult: Consult,
  indexFile: string,
  query: CommunityQuery,
) {
  const [{ app, search, answers }, list] = yield* Effect.all(
    [askAboutGame(consult, indexFile, query), consult(catalogue.ANTI_CHEAT_LIST, catalogue.EVERY_GAME)],
    { concurrency: "unbounded" },
  );
  const own = subjectOf(query.game);
  const antiCheat = narrowed(list, (entries) => {
    const find = antiCheatFinder(entries);
    return find(app) ?? find(own);
  });
  const { details, ratings, protonDb, wiki, thread, handheld, protonfix, reports } = answers;
  const community: Community = {
    app: app.id ? { ...app, matchedByTitle: !own.id } : null,
    store: details?.value?.store ?? null,
    ratings: ratings?.value ?? [],
    protonDb: protonDb?.value ?? null,
    antiCheat: antiCheat.value,
    wiki: wiki.value,
    thread: thread?.value ?? null,
    reports: reports?.value ?? null,
    handheld: handheld?.value ?? null,
    protonfix: protonfix?.value ?? null,
  };
  const asked = [details, ratings, protonDb, reports, antiCheat, wiki, thread, handheld, protonfix];
  return {
    community,
    sources: [...(search ? [search] : []), ...asked.flatMap((answer) => (answer ? statusOf(answer) : []))],
  };
});
