import { pastFixes } from "@funfa/apply/runs";
import { LOG_SIGNS } from "@funfa/diagnose/draft";
import { NO_COMMUNITY } from "@funfa/plan/community";
import type { Dossier, Problem } from "@funfa/plan/dossier";
import type { FunfaError } from "@funfa/plan/error";
import type { Game } from "@funfa/plan/game";
import { gatherEvidence } from "@funfa/probe/evidence";
import { shipsProtonfix } from "@funfa/probe/game/proton-builds";
import { Effect } from "effect";
import type { Session } from "./session.ts";
import { machineFor } from "./wrappers.ts";

export interface Inquiry {
  problem: Problem | null;
  log?: string | undefined;
  /** Leaves the community sources out. */
  localOnly?: boolean;
}

export function askCommunity(
  session: Session,
  { game, setup, machine, problem }: Pick<Dossier, "game" | "setup" | "machine" | "problem">,
): Effect.Effect<Pick<Dossier, "community" | "sources">> {
  // An installed GE-Proton can be older than the game's fix.
  const wantProtonfix = !shipsProtonfix(setup?.tools ?? [], game);
  return session.web.community({ game, machine, problem, wantProtonfix });
}

/** Reads this computer and the community's sources side by side. */
export const gatherDossier = Effect.fnUntraced(function* (
  session: Session,
  game: Game,
  { problem, log, localOnly }: Inquiry,
): Effect.fn.Return<Dossier, FunfaError> {
  const { places, events, launchers } = session;
  events.emit({ type: "stage", text: `Looking into ${game.name}` });
  const setup =
    game.installed || launchers.found.some(({ launcher }) => launcher === "steam") ? launchers.setup(game) : null;
  const known = { game, setup, machine: machineFor(session, [game]), problem };
  const [fromOthers, evidence] = yield* Effect.all(
    [
      localOnly ? Effect.succeed({ community: NO_COMMUNITY, sources: [] }) : askCommunity(session, known),
      gatherEvidence({ places, game, setup, signs: LOG_SIGNS, givenLog: log, emit: events.emit }),
    ],
    { concurrency: "unbounded" },
  );
  return { now: Date.now(), ...known, ...evidence, ...fromOthers, history: pastFixes(places, game.id) };
});
