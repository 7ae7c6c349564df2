import type { Workshop } from "@funfa/apply/applier";
import type { Gate } from "@funfa/gate/gate";
import type { Game } from "@funfa/plan/game";
import { pickArchive } from "./pick-archive.ts";
import type { Session } from "./session.ts";

export function workshopFor(session: Session, run: string, game: Game, gate: Gate): Workshop {
  const { places, launchers, player } = session;
  return {
    places,
    run,
    game,
    machine: session.machine(),
    launchers,
    gate,
    web: session.webThrough(gate),
    emit: session.events.emit,
    pickArchive: player ? pickArchive(player, places) : undefined,
  };
}
