import { gameFindings, machineFindings, worstFirst } from "@funfa/diagnose/doctor";
import type { SourceStatus } from "@funfa/plan/community";
import type { Game } from "@funfa/plan/game";
import type { Machine } from "@funfa/plan/machine";
import type { Finding } from "@funfa/plan/plan";
import { Effect } from "effect";
import type { Session } from "./session.ts";
import { machineFor } from "./wrappers.ts";

export interface Checkup {
  version: 1;
  machine: Machine;
  findings: Finding[];
  /** Every installed game, worst first. */
  games: (Game & { findings: Finding[] })[];
  sources: SourceStatus[];
}

export const checkUp = Effect.fnUntraced(function* (session: Session): Effect.fn.Return<Checkup> {
  const { launchers, web, events } = session;
  events.emit({ type: "stage", text: "Checking this computer and its games" });
  const installed = launchers.describe(launchers.installed());
  const machine = machineFor(session, installed);
  const antiCheat = installed.length > 0 ? yield* web.antiCheat(installed) : null;
  const games = installed.map((game) => ({
    ...game,
    findings: gameFindings({
      game,
      setup: launchers.setup(game),
      machine,
      antiCheat: antiCheat?.byId.get(game.id) ?? null,
    }),
  }));
  const packagings = launchers.found.map(({ packaging }) => packaging);
  return {
    version: 1,
    machine,
    findings: machineFindings(machine, packagings),
    games: games.sort(worstFirst),
    sources: antiCheat ? [antiCheat.source] : [],
  };
});
