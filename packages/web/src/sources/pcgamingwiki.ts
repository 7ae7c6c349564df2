import type { Community } from "@funfa/plan/community";
import { explain, FunfaError } from "@funfa/plan/error";
import { sameTitle } from "@funfa/plan/name-match";
import { type Static, type TSchema, Type } from "@sinclair/typebox";
import { Effect } from "effect";
import { clipLine } from "../clip.ts";
import { askJson, Maybe } from "../decode.ts";
import type { Ask } from "../http/ask.ts";
import type { Reader, Subject } from "./catalogue.ts";
import { readArticle } from "./wiki-article.ts";

const SITE = "https://www.pcgamingwiki.com";
const MOST_PAGES_TRIED = 2;

const Title = Type.String({ maxLength: 255 });
const Refusal = Type.Object({ error: Type.Object({ code: Type.String() }) });
const ById = Type.Object({ idlookup: Type.Array(Type.Object({ title: Type.Object({ Page: Title }) })) });
const ByTitle = Type.Object({
  batchcomplete: Type.Unknown(),
  query: Maybe(Type.Object({ pages: Type.Array(Type.Object({ title: Title })) })),
});
const Page = Type.Object({
  parse: Type.Object({ title: Title, wikitext: Type.Union([Type.String(), Type.Object({ "*": Type.String() })]) }),
});

const isRefusal = (reply: unknown): reply is Static<typeof Refusal> =>
  typeof (reply as Partial<Static<typeof Refusal>>).error?.code === "string";

/** MediaWiki sends its errors with status 200. Null is a page that does not exist. */
function call<T extends TSchema>(ask: Ask, query: string, schema: T): Effect.Effect<Static<T> | null, FunfaError> {
  const url = `${SITE}/w/api.php?format=json&formatversion=2&${query}`;
  return Effect.flatMap(askJson(ask, url, Type.Union([Refusal, schema as TSchema])), (reply) => {
    if (!isRefusal(reply)) return Effect.succeed(reply as Static<T>);
    if (reply.error.code === "missingtitle") return Effect.succeed(null);
    return Effect.fail(new FunfaError("network", `PCGamingWiki refused (${clipLine(reply.error.code, 40)}).`));
  });
}

const pagesAbout = Effect.fnUntraced(function* (ask: Ask, { id, name }: Subject) {
  if (id) {
    const reply = yield* call(ask, `action=idlookup&field=steamappid&value=${id}`, ById);
    const titles = reply?.idlookup.map(({ title }) => title.Page) ?? [];
    return titles.sort((a, b) => Number(sameTitle(b, name)) - Number(sameTitle(a, name)));
  }
  const search = encodeURIComponent(clipLine(name.replace(/[™®©]/g, ""), 200));
  const query = `action=query&generator=prefixsearch&gpssearch=${search}&prop=info&inprop=url&redirects=1`;
  const titles = (yield* call(ask, query, ByTitle))?.query?.pages.map(({ title }) => title) ?? [];
  // The wiki tells namesakes apart by a year in brackets.
  const namesakes = titles.filter((title) => sameTitle(title.replace(/ \([^()]*\)$/, ""), name));
  return namesakes.length === 1 ? namesakes : [];
});

export const read: Reader<NonNullable<Community["wiki"]>> = Effect.fnUntraced(function* (ask, subject) {
  for (const title of (yield* pagesAbout(ask, subject)).slice(0, MOST_PAGES_TRIED)) {
    const query = `action=parse&redirects=1&prop=wikitext|revid&page=${encodeURIComponent(title.toWellFormed())}`;
    const page = (yield* call(ask, query, Page))?.parse;
    if (!page) continue;
    const { steamIds, facts, fixes } = yield* Effect.try({
      try: () => readArticle(typeof page.wikitext === "string" ? page.wikitext : page.wikitext["*"]),
      catch: (cause) => explain(cause, "read the wiki page", "network"),
    });
    if (subject.id && steamIds.length > 0 && !steamIds.includes(subject.id)) continue;
    const path = encodeURIComponent(page.title.toWellFormed().replaceAll(" ", "_")).replaceAll("%3A", ":");
    return { url: `${SITE}/wiki/${path}`, facts, fixes };
  }
  return null;
});
