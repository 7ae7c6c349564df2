import { isWithin } from "./places.ts";

/** Each with its subdomains. */
const DOMAINS = ["protondb.com", "pcgamingwiki.com", "areweanticheatyet.com", "gamingonlinux.com", "reddit.com"];
const HOSTS = ["store.steampowered.com", "steamcommunity.com", "wiki.archlinux.org"];
const GITHUB_PATHS = [
  "ValveSoftware",
  "GloriousEggroll/proton-ge-custom",
  "doitsujin/dxvk",
  "HansKristian-Work/vkd3d-proton",
  "Open-Wine-Components",
];

/** The sites that may be read without asking, as permission patterns. */
export const KNOWN_SITES: string[] = [
  ...DOMAINS.flatMap((domain) => [`https://${domain}/*`, `https://*.${domain}/*`]),
  ...HOSTS.map((host) => `https://${host}/*`),
  ...GITHUB_PATHS.flatMap((path) => [`https://github.com/${path}`, `https://github.com/${path}/*`]),
];

export function isKnownSite(address: string): boolean {
  const url = URL.parse(address);
  if (url?.protocol !== "https:" || url.username || url.password || url.port) return false;
  const host = url.hostname;
  if (host === "github.com") {
    const path = url.pathname.toLowerCase();
    return !/%2f|%5c/.test(path) && GITHUB_PATHS.some((known) => isWithin(path, `/${known.toLowerCase()}`));
  }
  return HOSTS.includes(host) || DOMAINS.some((domain) => host === domain || host.endsWith(`.${domain}`));
}
