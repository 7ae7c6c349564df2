import type { Community } from "@funfa/plan/community";
import { Type } from "@sinclair/typebox";
import { Effect } from "effect";
import { clipLine } from "../clip.ts";
import { AnyList, askJson, itemsOf, Maybe } from "../decode.ts";
import type { Reader } from "./catalogue.ts";
import { issuesAbout } from "./github-issues.ts";

const REPOSITORY = "ValveSoftware/Proton";
const PER_PAGE = 100;
const KEPT_COMMENTS = 6;

const Comment = Type.Object({ body: Maybe(Type.String()), created_at: Type.String(), html_url: Maybe(Type.String()) });

/** Quotations and pictures would use up the few words that are kept. */
const ownWords = (body: string): string =>
  body
    .split("\n")
    .filter((line) => !/^(>|!\[|<img )/.test(line.trimStart()))
    .join(" ");

export const read: Reader<NonNullable<Community["thread"]>> = Effect.fnUntraced(function* (ask, { id }) {
  const [thread] = (yield* issuesAbout(ask, REPOSITORY, id))
    .filter(({ title }) => title.includes(`(${id})`))
    .sort((a, b) => Number(b.state === "open") - Number(a.state === "open") || (b.comments ?? 0) - (a.comments ?? 0));
  if (!thread) return null;

  const count = thread.comments ?? 0;
  const pageOf = (nth: number): number => Math.ceil(nth / PER_PAGE);
  const pages = count === 0 ? [] : new Set([pageOf(Math.max(1, count - KEPT_COMMENTS + 1)), pageOf(count)]);
  const comments = yield* Effect.forEach(
    pages,
    (page) => {
      const url = `https://api.github.com/repos/${REPOSITORY}/issues/${thread.number}/comments?per_page=${PER_PAGE}&page=${page}`;
      return Effect.flatMap(askJson(ask, url, AnyList), (items) => itemsOf(url, items, Comment));
    },
    { concurrency: "unbounded" },
  );

  const url = `https://github.com/${REPOSITORY}/issues/${thread.number}`;
  return {
    url,
    title: clipLine(thread.title, 200),
    comments: comments
      .flat()
      .map(({ body, created_at, html_url }) => ({
        text: clipLine(ownWords(body ?? ""), 500),
        date: created_at.slice(0, 10),
        url: url + (/#issuecomment-\d{1,20}$/.exec(html_url ?? "")?.[0] ?? ""),
      }))
      .filter(({ text }) => text)
      .slice(-KEPT_COMMENTS),
  };
});
