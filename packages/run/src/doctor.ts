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

/** Each game leaves garbage, and left alone the collector lets a large library's pile up to twice what is in use. */
const GAMES_PER_SWEEP = 250;

export const checkUp = Effect.fnUntraced(function* (session: Session): Effect.fn.Return<Checkup> {
  const { launchers, web, events } = session;
  events.emit({ type: "stage", text: "Checking this computer and its games" });
  const installed = launchers.describe(launchers.installed());
  const machine = machineFor(session, installed);
  const antiCheat = installed.length > 0 ? yield* web.antiCheat(installed) : null;
  const games = installed.map((game, index) => {
    if (index % GAMES_PER_SWEEP === GAMES_PER_SWEEP - 1) Bun.gc(true);
    const known = { game, setup: launchers.setup(game), machine, antiCheat: antiCheat?.byId.get(game.id) ?? null };
    return { ...game, findings: gameFindings(known) };
  });
  const packagings = launchers.found.map(({ packaging }) => packaging);
  return {
    version: 1,
    machine,
    findings: machineFindings(machine, packagings),
    games: games.sort(worstFirst),
    sources: antiCheat ? [antiCheat.source] : [],
  };
});
