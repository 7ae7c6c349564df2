import { Type } from "@sinclair/typebox";
import { Effect } from "effect";
import { AnyList, askJson, itemsOf, Maybe, notUnderstood } from "../decode.ts";
import type { Ask } from "../http/ask.ts";

const Issue = Type.Object({
  number: Type.Integer({ minimum: 1 }),
  title: Type.String(),
  state: Maybe(Type.String()),
  comments: Maybe(Type.Integer({ minimum: 0 })),
  updated_at: Maybe(Type.String()),
  body: Maybe(Type.String()),
  labels: Maybe(Type.Array(Type.Object({ name: Type.String() }))),
  reactions: Maybe(Type.Object({ "+1": Maybe(Type.Number()), "-1": Maybe(Type.Number()) })),
});

const Found = Type.Object({ items: AnyList, incomplete_results: Maybe(Type.Boolean()) });

/** A repository's issues that have this app id in their title, the most discussed first. */
export const issuesAbout = Effect.fnUntraced(function* (ask: Ask, repository: string, appId: string) {
  const url = `https://api.github.com/search/issues?q=repo:${repository}+is:issue+in:title+${appId}&sort=comments`;
  const { items, incomplete_results } = yield* askJson(ask, url, Found);
  // GitHub's search gave up, which is not the same as finding nothing.
  if (incomplete_results && items.length === 0) return yield* Effect.fail(notUnderstood(url));
  return yield* itemsOf(url, items, Issue);
});
