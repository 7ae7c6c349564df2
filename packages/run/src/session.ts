import { refuseForeignHome } from "@funfa/apply/disk/guards";
import type { Approver } from "@funfa/gate/approver";
import type { Gate } from "@funfa/gate/gate";
import { homeAssistantSecrets } from "@funfa/gate/home-assistant/token";
import { openGate } from "@funfa/gate/open";
import { isModelsRequest } from "@funfa/gate/surfaces";
import type { Launchers } from "@funfa/launchers/launcher";
import { openLaunchers } from "@funfa/launchers/open";
import type { Config } from "@funfa/plan/config";
import type { FunfaError } from "@funfa/plan/error";
import type { Events } from "@funfa/plan/event";
import type { Game } from "@funfa/plan/game";
import type { Machine } from "@funfa/plan/machine";
import { once } from "@funfa/plan/once";
import type { Places } from "@funfa/plan/places";
import { makeScrubber, secretsIn } from "@funfa/plan/scrub";
import { isDeck } from "@funfa/probe/is-deck";
import { readMachine } from "@funfa/probe/machine";
import { openWeb } from "@funfa/web/open";
import type { Web } from "@funfa/web/web";
import { Effect, type Scope } from "effect";
import { loadConfig } from "./config/load.ts";
import { saveRule } from "./config/save-rule.ts";
import type { Player } from "./player.ts";

/** How funfa was called. */
export interface Invocation {
  places: Places;
  events: Events;
  /** Null without a terminal. */
  player: Player | null;
  offline: boolean;
  dryRun: boolean;
  bypassConfirms: boolean;
  agent?: string | undefined;
}

interface GateNeeds {
  run: string;
  game: Pick<Game, "folder" | "prefix"> | null;
  approvers: Approver[];
  defaults?: boolean;
}

/** What every command that looks at games shares. */
export interface Session extends Invocation {
  config: Config;
  launchers: Launchers;
  /** For funfa's own sources, before any game is known. */
  web: Web;
  machine(): Machine;
  scrub(text: string): string;
  notice(text: string): void;
  webThrough(gate: Gate): Web;
  gateWith(needs: GateNeeds): Gate;
  /** A gate for one run on one game, which asks the player and their phone. */
  gateFor(run: string, game: Game | null): Effect.Effect<Gate, never, Scope.Scope>;
}

/** A player with no rules of their own is offered "always" only where it saves being asked again in this run. */
const withoutAlways = (player: Player): Approver => ({
  ask: (question) => player.ask(isModelsRequest(question.surface) ? question : { ...question, pattern: null }),
});

export const openSession = Effect.fnUntraced(function* (invocation: Invocation): Effect.fn.Return<Session, FunfaError> {
  const { places, events, player, offline, bypassConfirms } = invocation;
  const { emit } = events;
  const config = yield* Effect.tryPromise({
    try: () => loadConfig(places, { agent: invocation.agent }),
    catch: (error) => error as FunfaError,
  });
  const launchers = openLaunchers(places, { isDeck: () => isDeck(places) });
  const launcherRoots = launchers.found.map(({ root }) => root);
  const libraries = launchers.found.flatMap((launcher) => launcher.libraries);

  const secrets = [...secretsIn(places.env), ...homeAssistantSecrets(config.homeAssistant, places)];
  const scrubber = once(() => makeScrubber({ home: places.home, accounts: launchers.accounts(), secrets }));
  const scrub = (text: string): string => scrubber()(text);

  const gateWith = ({ run, game, approvers, defaults }: GateNeeds): Gate =>
    openGate({
      places,
      config,
      territory: { folder: game?.folder ?? null, prefix: game?.prefix ?? null, launcherRoots, libraries },
      run,
      approvers,
      defaults,
      bypassConfirms,
      emit,
      scrub,
      saveRule: (rule) => saveRule(places, rule),
    });
  const webThrough = (gate: Gate): Web =>
    openWeb({ places, gate, offline, sourcesSeconds: config.sourcesSeconds, emit });

  const gateFor = Effect.fnUntraced(function* (run: string, game: Game | null) {
    // The gate's review log is the first thing that a run writes.
    if (!invocation.dryRun) refuseForeignHome(places);
    const approvers: Approver[] = player ? [config.permission.length > 0 ? player : withoutAlways(player)] : [];
    if (config.homeAssistant) {
      const { connectHomeAssistant } = yield* Effect.promise(() => import("@funfa/gate/home-assistant/connect"));
      approvers.push(yield* connectHomeAssistant(config.homeAssistant, places, events, game?.name));
    }
    return gateWith({ run, game, approvers });
  });

  return {
    ...invocation,
    config,
    launchers,
    web: webThrough(gateWith({ run: "", game: null, approvers: [] })),
    machine: once(() => readMachine(places, { folders: [...libraries, places.home, "/tmp"], playsIn: config.playsIn })),
    scrub,
    notice: (text) => emit({ type: "notice", text }),
    webThrough,
    gateWith,
    gateFor,
  };
});
