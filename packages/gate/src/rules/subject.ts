import { join } from "node:path";
import { expandHome } from "@funfa/plan/places";
import type { Landing } from "../floor/paths.ts";
import { decodedPath } from "../floor/url.ts";
import { foldCase } from "../fold-case.ts";
import { realPathOrSame } from "../real-path.ts";
import { matchesUrl, splitUrlPattern } from "./url-pattern.ts";
import { hasWildcard, literalStart, matchesWildcard } from "./wildcard.ts";

/** One thing that the rules judge: a command, a path, a URL or a name. */
export interface Subject {
  text: string;
  /** The test for a rule that allows. */
  is(pattern: string): boolean;
  /** The wider test for a rule that restricts, so that another spelling does not get round it. */
  resembles(pattern: string): boolean;
  /** What "always" would allow. Null when it must not be offered. */
  always: string | null;
  /** `hidden`: it runs other commands, which cannot be read from its text. `unparsable`: it may run anything. */
  doubt?: "hidden" | "unparsable";
}

const loosely = (text: string): string => foldCase(text).replaceAll("\\", "/");

const exactly = (text: string): string | null => (hasWildcard(text) ? null : text);

export function textSubject(text: string, home: string, aliases: string[] = []): Subject {
  const spellings = (pattern: string): string[] => [pattern, expandHome(pattern, home)];
  const names = [text, ...aliases].map(loosely);
  return {
    text,
    is: (pattern) => spellings(pattern).some((spelt) => matchesWildcard(spelt, text)),
    resembles: (pattern) =>
      spellings(pattern).some((spelt) => names.some((name) => matchesWildcard(loosely(spelt), name))),
    always: exactly(text),
  };
}

/** pi spells `my-wiki:find-page` with underscores, and its permission extension lets a rule name just the server. */
export function mcpSubject(text: string, home: string): Subject {
  const plain = (name: string): string => name.replaceAll("-", "_");
  const subject = textSubject(plain(text), home, [plain(text.split(":")[0] ?? "")]);
  return {
    text,
    is: (pattern) => subject.is(plain(pattern)),
    resembles: (pattern) => subject.resembles(plain(pattern)),
    always: exactly(text),
  };
}

export function urlSubject(url: URL): Subject {
  const paths = [url.pathname + url.search, decodedPath(url).replace(/\/+/g, "/")].map(loosely);
  return {
    text: url.href,
    is: (pattern) => matchesUrl(pattern, url),
    resembles(pattern) {
      if (!pattern.includes("://") && matchesWildcard(loosely(pattern), loosely(url.href))) return true;
      const { host, path } = splitUrlPattern(pattern);
      return matchesWildcard(host, url.hostname) && paths.some((name) => matchesWildcard(loosely(path), name));
    },
    always: hasWildcard(url.origin) ? null : `${url.origin}/*`,
  };
}

/** A pattern as typed, and with the links in its leading folders followed. */
function pathSpellings(pattern: string, home: string): string[] {
  const typed = expandHome(pattern, home).replace(/^(\.|\/game)\//, "");
  if (!typed.startsWith("/")) return [typed];
  const folder = typed.slice(0, literalStart(typed).lastIndexOf("/") + 1);
  return [typed, join(realPathOrSame(folder), typed.slice(folder.length))];
}

/** A relative pattern never meets the names of the folders above the game's. */
export function pathSubject({ real, name, external, aliases }: Landing, home: string): Subject {
  const meets = (pattern: string, path: string): boolean =>
    pattern.startsWith("/") || external || !path.startsWith("/") || path.startsWith("/prefix/");
  const some = (pattern: string, paths: string[], test: (pattern: string, path: string) => boolean): boolean =>
    pathSpellings(pattern, home).some((spelt) => paths.some((path) => meets(spelt, path) && test(spelt, path)));
  // The final slash lets `saves/*` cover the folder itself. Glob adds `{a,b}` and a `**/` that matches nothing.
  const nearly = (pattern: string, path: string): boolean =>
    matchesWildcard(pattern, path) ||
    matchesWildcard(pattern, `${path}/`) ||
    (!pattern.startsWith("!") && new Bun.Glob(pattern).match(path));
  return {
    text: name,
    is: (pattern) => some(pattern, [name, real], matchesWildcard),
    resembles: (pattern) =>
      some(pattern, [name, real, ...aliases], (spelt, path) => nearly(loosely(spelt), loosely(path))),
    always: exactly(name),
  };
}
