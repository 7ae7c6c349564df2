import { FunfaError, messageOf } from "@funfa/plan/error";
import { Effect } from "effect";
import ipaddr from "ipaddr.js";
import { refusal } from "./refusal.ts";

const LONGEST_URL = 8192;
const LOCAL_ENDINGS = new Set(["localhost", "localdomain", "local", "internal", "lan", "home", "corp", "arpa"]);

function isPublicAddress(text: string): boolean {
  if (!ipaddr.isValid(text)) return false;
  const address = ipaddr.process(text);
  if (address instanceof ipaddr.IPv4) return address.range() === "unicast";
  // NAT64 carries an IPv4 address in its last four bytes.
  if (address.match(ipaddr.IPv6.parseCIDR("64:ff9b::/96")))
    return isPublicAddress(address.toByteArray().slice(12).join("."));
  return address.range() === "unicast" && address.match(ipaddr.IPv6.parseCIDR("2000::/3"));
}

/** The URL parser has already turned every spelling of an IPv4 address into four decimal numbers. */
const literalAddress = (host: string): string | null =>
  host.startsWith("[") ? host.slice(1, -1) : /^[\d.]+$/.test(host) ? host : null;

function isPublicHost(host: string): boolean {
  const address = literalAddress(host);
  if (address) return isPublicAddress(address);
  const labels = host.split(".");
  return labels.length > 1 && !labels.includes("") && !LOCAL_ENDINGS.has(labels.at(-1) ?? "");
}

/** A path as a server that decodes it would see it. */
export const decodedPath = (url: URL): string =>
  url.pathname.replace(/%([0-7][0-9a-f])/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));

/** The parsed, normalised URL, if a request may be made to it at all. Needs no name to be resolved. */
export function checkUrl(text: string): URL {
  if (text.length > LONGEST_URL) throw refusal(`A web address may hold at most ${LONGEST_URL} characters.`);
  const url = URL.parse(text);
  if (!url) throw refusal(`${text} is not a web address.`);
  if (url.username || url.password) throw refusal("A web address may not hold a user name or password.");
  if (url.protocol !== "https:")
    throw refusal(`${url.href} is not an https address, and funfa requests no other kind.`);
  url.hostname = url.hostname.replace(/\.$/, "");
  url.hash = "";
  if (!isPublicHost(url.hostname)) throw refusal(`${url.hostname} is on this computer or a private network.`);
  if (decodedPath(url).split(/[/\\]/).includes("..")) throw refusal(`${url.href} hides a ".." in its path.`);
  return url;
}

async function systemLookup(host: string): Promise<string[]> {
  return (await Bun.dns.lookup(host, { backend: "system" })).map((found) => found.address);
}

/** The address to dial, so that a second lookup cannot give another. One private answer refuses the host. */
export const resolvePublic = Effect.fnUntraced(function* (
  host: string,
  lookup: (host: string) => Promise<string[]> = systemLookup,
): Effect.fn.Return<string, FunfaError> {
  const notFound = (why: string): FunfaError =>
    new FunfaError("network", `Could not find ${host}: ${why}.`, { next: "Check the internet connection." });
  const literal = literalAddress(host);
  const addresses = literal
    ? [literal]
    : yield* Effect.tryPromise({ try: () => lookup(host), catch: (cause) => notFound(messageOf(cause)) });
  if (!addresses.every(isPublicAddress))
    return yield* Effect.fail(refusal(`${host} leads to this computer or a private network.`));
  // Many networks hand out IPv6 answers that they cannot route.
  const chosen = addresses.find((address) => !address.includes(":")) ?? addresses[0];
  return chosen ?? (yield* Effect.fail(notFound("it has no address")));
});
