import { join } from "node:path";
import type { Approver } from "@funfa/gate/approver";
import { openGate } from "@funfa/gate/open";
import type { Config, PermissionRule } from "@funfa/plan/config";
import { makeEvents, type RunEvent } from "@funfa/plan/event";
import { placesFrom } from "@funfa/plan/places";
import type { Plan } from "@funfa/plan/plan";
import { makeScrubber } from "@funfa/plan/scrub";
import { openWeb } from "@funfa/web/open";
import { Effect } from "effect";
import { aDossier, aPrefix, type DossierChanges } from "../../../plan/test/support/dossier.ts";
import { put, scratch } from "../../../plan/test/support/scratch.ts";
import type { AgentSession } from "../../src/agent.ts";
import { prepareAgent } from "../../src/prepare.ts";
import { scriptedModel, type Turn } from "./scripted-model.ts";

export const ACCOUNT = "wanderer77";
export const SECRET = "canary-secret-0123456789";
const EMPTY_DRAFT: Plan = { verdict: "works", summary: "Nothing to fix.", findings: [], steps: [] };

const aConfig = (changes: Partial<Config> = {}): Config => ({
  permission: [],
  downloads: [],
  budgets: { turns: 12, seconds: 100, dollars: 1 },
  sourcesSeconds: 3,
  instructions: [],
  mcp: {},
  agents: [],
  ...changes,
});

export const rule = (surface: string, pattern: string, action: PermissionRule["action"], reason?: string) => ({
  surface,
  pattern,
  action,
  reason,
  source: "config.jsonc",
});

/** A home with one game's folder and prefix on disk. */
export function aHome() {
  const home = join(scratch(), ACCOUNT);
  const folder = join(put(join(home, "Games/Example Game/Game.exe"), "MZ"), "..");
  const prefix = join(put(join(home, "Prefixes/example/pfx/user.reg"), `"Login"="${SECRET}"`), "..");
  return { home, folder, prefix, config: join(home, ".config/funfa") };
}

export interface Scene {
  turns: Turn[];
  home?: ReturnType<typeof aHome>;
  config?: Partial<Config>;
  dossier?: DossierChanges;
  draft?: Plan;
  approver?: Approver;
  bypassConfirms?: boolean;
  sysFolder?: string;
}

/** Runs `use` on a real session: pi's loop, the gate and the sandbox, against a scripted model and no web. */
export async function inSession<A, E>(scene: Scene, use: (session: AgentSession) => Effect.Effect<A, E>) {
  using model = scriptedModel(scene.turns);
  const { home, folder, prefix } = scene.home ?? aHome();
  const places = placesFrom({ PATH: process.env.PATH, FUNFA_TEST_TOKEN: SECRET, ...model.env }, home);
  const config = aConfig(scene.config);
  const events = makeEvents();
  const emitted: RunEvent[] = [];
  events.follow((event) => emitted.push(event));
  const scrub = makeScrubber({ home, accounts: [ACCOUNT], secrets: [SECRET] });
  const dossier = aDossier({
    prefixes: [aPrefix({ path: prefix })],
    ...scene.dossier,
    game: { folder, prefix, ...scene.dossier?.game },
  });
  const gate = openGate({
    places,
    config,
    territory: { folder: dossier.game.folder, prefix: dossier.game.prefix, launcherRoots: [], libraries: [] },
    run: "test",
    approvers: scene.approver ? [scene.approver] : [],
    bypassConfirms: scene.bypassConfirms ?? false,
    emit: events.emit,
    scrub,
    saveRule: () => {},
  });
  const run = Effect.gen(function* () {
    const agent = yield* prepareAgent(places, config);
    if (!agent) throw new Error("The scripted model was not found.");
    const session = yield* agent.start({
      dossier,
      draft: scene.draft ?? EMPTY_DRAFT,
      gate,
      webThrough: (through) => openWeb({ places, gate: through, offline: true, sourcesSeconds: 1, emit: events.emit }),
      events,
      scrub,
      sysFolder: scene.sysFolder,
    });
    const outcome = yield* Effect.match(use(session), {
      onSuccess: (value) => ({ value, error: undefined }),
      onFailure: (error) => ({ value: undefined, error }),
    });
    return { ...outcome, spent: session.spent() };
  });
  const result = await Effect.runPromise(Effect.scoped(run));
  const { requests } = model;
  return { ...result, requests, results: requests.at(-1)?.results ?? [], emitted, gate };
}

export const planned = (scene: Scene) => inSession(scene, (session) => session.plan);
