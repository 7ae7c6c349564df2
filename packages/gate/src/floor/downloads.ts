import { TOOL_REPOSITORIES } from "@funfa/plan/tools";
import { matchesUrl, splitUrlPattern } from "../rules/url-pattern.ts";
import { hasWildcard } from "../rules/wildcard.ts";
import { refusal } from "./refusal.ts";
import { checkUrl, decodedPath } from "./url.ts";

/** GitHub serves every repository's assets from these, so the host says nothing about the publisher. */
const ASSET_HOSTS = new Set(["release-assets.githubusercontent.com", "objects.githubusercontent.com"]);
const ASSET_PATH = /^\/([^/]+\/[^/]+)\/releases\/(?:download\/[^/]+|latest\/download)\/[^/]+$/;
const REPOSITORIES = new Set(Object.values(TOOL_REPOSITORIES).map((name) => name.toLowerCase()));

function isListed(url: URL, added: readonly string[]): boolean {
  if (ASSET_HOSTS.has(url.hostname)) return false;
  const repository = url.host === "github.com" ? ASSET_PATH.exec(decodedPath(url))?.[1] : undefined;
  if (repository && REPOSITORIES.has(repository.toLowerCase())) return true;
  return added.some((pattern) => matchesUrl(pattern.endsWith("/") ? `${pattern}*` : pattern, url));
}

/** Hosts where anyone can publish, and the first part of the path says who did. */
const SHARED_HOSTS = /(^|\.)(github\.com|githubusercontent\.com|gitlab\.com|codeberg\.org)$/;

/** Why a pattern of the player's names no single publisher, and so would lift the allow-list; null when it does. */
export function whyUnpinned(pattern: string): string | null {
  const { scheme, host, path } = splitUrlPattern(pattern);
  if (scheme !== "https") return "A download pattern must start with https://.";
  const domain = host.replace(/^\*\./, "");
  if (hasWildcard(domain) || !domain.includes(".")) return "A download pattern must name its host.";
  if (ASSET_HOSTS.has(host))
    return `${host} serves everyone's files, and is reached only by a redirect from github.com.`;
  const unowned = SHARED_HOSTS.test(domain) && !/^\/[^/*?]+\//.test(path);
  return unowned ? `Anyone can publish on ${domain}, so the pattern must name the owner.` : null;
}

/** One hop of a download. `added` holds the player's own patterns. */
export function checkDownload(text: string, redirectedFrom: string | null, added: readonly string[]): URL {
  const url = checkUrl(text);
  if (isListed(url, added)) return url;
  const from = redirectedFrom === null ? null : checkUrl(redirectedFrom);
  if (ASSET_HOSTS.has(url.host) && from?.host === "github.com" && isListed(from, added)) return url;
  throw refusal(
    `${url.origin}${url.pathname} is not on the download allow-list.`,
    'If you trust its publisher, add it under "downloads" in the configuration.',
  );
}
