import { matchesWildcard } from "./wildcard.ts";

interface UrlPattern {
  scheme: string;
  host: string;
  path: string;
}

/** A pattern with no scheme stands for any, and one with no path for the whole site. */
export function splitUrlPattern(pattern: string): UrlPattern {
  const cut = pattern.indexOf("://");
  const rest = cut < 0 ? pattern : pattern.slice(cut + 3);
  const slash = rest.indexOf("/");
  const host = (slash < 0 ? rest : rest.slice(0, slash)).toLowerCase().replace(/:443$/, "");
  // Spelt as a parsed URL spells them: Punycode in the host, %20 in the path.
  const path = slash < 0 ? "/*" : rest.slice(slash).replace(/[^!-~]+/g, (run) => encodeURI(run.toWellFormed()));
  const asciiHost = /[^ -~]/.test(host) ? (URL.parse(`https://${host}`)?.host ?? host) : host;
  return { scheme: cut < 0 ? "*" : pattern.slice(0, cut).toLowerCase(), host: asciiHost, path };
}

/** Each part against its own, so that a `*` in the host never reaches into the path. */
export function matchesUrl(pattern: string, url: URL): boolean {
  const { scheme, host, path } = splitUrlPattern(pattern);
  if (!matchesWildcard(scheme, url.protocol.slice(0, -1)) || !matchesWildcard(host, url.host)) return false;
  // GitHub ignores the case of owners and repositories.
  const spelt = (text: string): string => (url.host === "github.com" ? text.toLowerCase() : text);
  const subject = path.includes("?") ? url.pathname + url.search : url.pathname;
  return matchesWildcard(spelt(path), spelt(subject));
}
