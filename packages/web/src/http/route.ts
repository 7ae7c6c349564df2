import { readFileSync } from "node:fs";
import type { Gate } from "@funfa/gate/gate";
import type { FunfaError } from "@funfa/plan/error";
import { once } from "@funfa/plan/once";
import type { Environment } from "@funfa/plan/places";
import { Effect } from "effect";

/** How to reach a URL: what to hand to `fetch`. */
interface Route {
  dial: string;
  options: Pick<BunFetchRequestInit, "proxy" | "tls">;
}

function isExempt(url: URL, noProxy: string): boolean {
  return noProxy.split(/[\s,]+/).some((entry) => {
    const name = entry.toLowerCase().replace(/^\*?\./, "");
    const host = name.includes(":") ? `${url.hostname}:${url.port || 443}` : url.hostname;
    return name === "*" || (name !== "" && (host === name || host.endsWith(`.${name}`)));
  });
}

export function proxyFor(url: URL, env: Environment): string | null {
  const proxy = env.https_proxy || env.HTTPS_PROXY || env.all_proxy || env.ALL_PROXY;
  if (!proxy || isExempt(url, env.no_proxy || env.NO_PROXY || "")) return null;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

async function authorities(extraFile: string | undefined): Promise<string[] | undefined> {
  if (!extraFile) return undefined;
  const { getCACertificates } = await import("node:tls");
  try {
    return [...getCACertificates(), readFileSync(extraFile, "utf8")];
  } catch {
    // As Node does with a file that it cannot read.
    return undefined;
  }
}

/** Without a proxy, the address that the gate approved is the one dialled, so a second look-up cannot change it. */
export function makeRouter(env: Environment, gate: Gate): (url: URL) => Effect.Effect<Route, FunfaError> {
  const trusted = once(() => authorities(env.NODE_EXTRA_CA_CERTS));
  return Effect.fnUntraced(function* (url) {
    const ca = yield* Effect.promise(trusted);
    // Spelled out, or NODE_TLS_REJECT_UNAUTHORIZED=0 left in a shell would switch the check off.
    const tls = { ca, rejectUnauthorized: true };
    const proxy = proxyFor(url, env);
    if (proxy) return { dial: url.href, options: { proxy: { url: proxy, respectNoProxy: false }, tls } };
    const address = yield* gate.resolveHost(url.hostname);
    const dial = new URL(url);
    dial.hostname = address.includes(":") ? `[${address}]` : address;
    return { dial: dial.href, options: { proxy: false, tls: { ...tls, serverName: url.hostname } } };
  });
}
