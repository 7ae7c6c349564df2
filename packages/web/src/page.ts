import { explain, FunfaError } from "@funfa/plan/error";
import { counted, MB } from "@funfa/plan/units";
import { Effect } from "effect";
import { badStatus, readText } from "./http/body.ts";
import type { Http } from "./http/client.ts";
import type { Web } from "./web.ts";

const LARGEST_PAGE = 4 * MB;
export const PAGE_CHARACTERS = 12_000;
const MOST_PAGES = 30;
const HTML = /^(text\/html|application\/xhtml\+xml)/i;
const TEXT = /^(text\/|application\/([\w.]+\+)?(json|xml))/i;

/** Breaks at the end of a line where there is one. */
function paged(text: string): string[] {
  const pages: string[] = [];
  let at = 0;
  do {
    const full = text.slice(at, at + PAGE_CHARACTERS);
    const lineEnd = at + full.length < text.length ? full.lastIndexOf("\n") + 1 : 0;
    const page = lineEnd > PAGE_CHARACTERS / 2 ? full.slice(0, lineEnd) : full;
    at += page.length;
    pages.push(page.toWellFormed());
  } while (at < text.length && pages.length < MOST_PAGES);
  if (at < text.length) pages.push(`${pages.pop()}\n\n[The rest of this page is left out.]`);
  return pages;
}

const readPage = Effect.fnUntraced(function* (http: Http, url: string) {
  const reply = yield* http.open({
    url,
    purpose: "page",
    headers: { accept: "text/html, text/*;q=0.9, */*;q=0.5" },
  });
  if (!reply.response.ok) return yield* Effect.fail(badStatus(reply));
  const type = reply.response.headers.get("content-type") ?? "text/plain";
  if (!HTML.test(type) && !TEXT.test(type)) {
    return yield* Effect.fail(
      new FunfaError("failed", `That address holds a file (${type.slice(0, 60)}), not a page.`),
    );
  }
  const body = yield* readText(reply, LARGEST_PAGE);
  const text = yield* Effect.tryPromise({
    try: async () => (HTML.test(type) ? (await import("./readable.ts")).readable(body, reply.url.href) : body.trim()),
    catch: (cause) => explain(cause, "read the page", "failed"),
  });
  if (!text)
    return yield* Effect.fail(new FunfaError("failed", "The page has no text that can be read without a browser."));
  return { url: reply.url.href, pages: paged(text) };
}, Effect.scoped);

/** Keeps what it has read for the rest of the run, so that turning a page makes no request. */
export function makeFetchPage(http: Http): Web["fetchPage"] {
  const read = new Map<string, { url: string; pages: string[] }>();
  return Effect.fnUntraced(function* (url, page) {
    const whole = read.get(url) ?? (yield* readPage(http, url));
    read.set(url, whole);
    const text = whole.pages[page - 1];
    if (text !== undefined) return { url: whole.url, text, pages: whole.pages.length };
    return yield* Effect.fail(
      new FunfaError("usage", `There is no page ${page}: it has ${counted(whole.pages.length, "page")}.`),
    );
  });
}
