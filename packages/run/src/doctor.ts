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

const BATCH = 100;
const FULL_SWEEP_EVERY = 1000;

/** Left alone, the collector lets the garbage of a large library's games pile up to several times what is in use. */
function sweeping<From, To>(games: From[], work: (batch: From[]) => To[]): To[] {
  if (games.length < FULL_SWEEP_EVERY) return work(games);
  const done: To[] = [];
  for (let at = 0; at < games.length; at += BATCH) {
    Bun.gc(at % FULL_SWEEP_EVERY === 0);
    done.push(...work(games.slice(at, at + BATCH)));
  }
  return done;
}

export const checkUp = Effect.fnUntraced(function* (session: Session): Effect.fn.Return<Checkup> {
  const { launchers, web, events } = session;
  events.emit({ type: "stage", text: "Checking this computer and its games" });
  const installed = sweeping(launchers.installed(), launchers.describe);
  const machine = machineFor(session, installed);
  const antiCheat = installed.length > 0 ? yield* web.antiCheat(installed) : null;
  const check = (game: Game): Checkup["games"][number] => {
    const known = { game, setup: launchers.setup(game), machine, antiCheat: antiCheat?.byId.get(game.id) ?? null };
    return { ...game, findings: gameFindings(known) };
  };
  const games = sweeping(installed, (batch) => batch.map(check));
  const packagings = launchers.found.map(({ packaging }) => packaging);
  return {
    version: 1,
    machine,
    findings: machineFindings(machine, packagings),
    games: games.sort(worstFirst),
    sources: antiCheat ? [antiCheat.source] : [],
  };
});
