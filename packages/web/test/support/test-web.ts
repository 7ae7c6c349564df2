import { Effect } from "effect";
import type { GateOptions } from "../../../gate/src/gate.ts";
import { openGate } from "../../../gate/src/open.ts";
import type { RunEvent } from "../../../plan/src/event.ts";
import { placesFrom } from "../../../plan/src/places.ts";
import { aGame, aMachine } from "../../../plan/test/support/dossier.ts";
import { scratch } from "../../../plan/test/support/scratch.ts";
import { openWeb } from "../../src/open.ts";
import type { CommunityQuery, Web } from "../../src/web.ts";
import type { Internet } from "./internet.ts";

export interface TestOptions {
  home?: string;
  env?: Record<string, string>;
  offline?: boolean;
  seconds?: number;
  /** Surface, pattern, action. */
  rules?: [string, string, "allow" | "ask" | "deny"][];
  approvers?: GateOptions["approvers"];
}

/** One run's `Web`, with the real gate, behind the stand-in. The resolver throws: behind a proxy it must not be used. */
export function testWeb(net: Pick<Internet, "env">, options: TestOptions = {}) {
  const places = placesFrom({ ...net.env, ...options.env }, options.home ?? scratch());
  const events: RunEvent[] = [];
  const emit = (event: RunEvent) => void events.push(event);
  const permission = (options.rules ?? []).map(([surface, pattern, action]) => ({
    surface,
    pattern,
    action,
    source: "config.jsonc",
  }));
  const gate = openGate({
    places,
    config: { permission, downloads: [] },
    territory: { folder: null, prefix: null, launcherRoots: [], libraries: [] },
    run: "test",
    approvers: options.approvers ?? [],
    bypassConfirms: false,
    emit,
    scrub: (text) => text,
    saveRule: () => {},
    lookup: () => Promise.reject(new Error("a name was resolved")),
  });
  const web = openWeb({ places, gate, emit, offline: options.offline ?? false, sourcesSeconds: options.seconds ?? 20 });
  return Object.assign(web, { places, events, gate });
}

export const run = Effect.runPromise;
export const failureOf = <A, E>(effect: Effect.Effect<A, E>) => run(Effect.flip(effect));

export async function communityOf(web: Web, query: Partial<CommunityQuery> = {}) {
  const usual = { game: aGame(), machine: aMachine(), problem: null, wantProtonfix: true };
  const { community, sources } = await run(web.community({ ...usual, ...query }));
  const source = (name: string) => sources.find((each) => each.name === name);
  return {
    community,
    sources,
    source,
    statuses: Object.fromEntries(sources.map(({ name, status }) => [name, status])),
  };
}

export const downloaded = (web: Web, url: string) =>
  Effect.scoped(
    Effect.flatMap(web.download(url), ({ body }) =>
      Effect.tryPromise({
        try: async () => Buffer.concat(await Array.fromAsync(body)),
        catch: (cause) => cause as Error,
      }),
    ),
  );
