import { followWithPlugins } from "@funfa/agent/plugins";
import type { UndoOutcome } from "@funfa/apply/applier";
import { listRuns, readRun } from "@funfa/apply/runs";
import { FunfaError } from "@funfa/plan/error";
import type { Game } from "@funfa/plan/game";
import type { Places } from "@funfa/plan/places";
import type { RunRecord } from "@funfa/plan/run-record";
import { Effect, type Scope } from "effect";
import type { Session } from "./session.ts";
import { workshopFor } from "./workshop.ts";

export type { UndoOutcome };

/** `run` is null when no run has changed anything. */
export interface UndoResult {
  version: 1;
  run: string | null;
  game: Game | null;
  steps: UndoOutcome[];
}

/** A journal that cannot be read may be the last one, so an older run is not undone in its place. */
function lastChange(places: Places): RunRecord | undefined {
  const records = listRuns(places, ({ code, message }) => {
    throw new FunfaError(code, message, { next: "Name the run to take back. `funfa history` lists the others." });
  });
  return records.find(({ state }) => state === "applied" || state === "interrupted");
}

/** Takes back the named run, or the last one that changed something. `agreed`: the player has just said yes. */
export const undo = Effect.fnUntraced(function* (
  session: Session,
  named: string | undefined,
  { agreed }: { agreed: boolean },
): Effect.fn.Return<UndoResult, FunfaError, Scope.Scope> {
  const { places } = session;
  const record = named ? readRun(places, named) : lastChange(places);
  if (!record) return { version: 1, run: null, game: null, steps: [] };

  const { run, game } = record;
  const { undoRun } = yield* Effect.promise(() => import("@funfa/apply/undo"));
  const gate = yield* session.gateFor(run, game);
  const workshop = workshopFor(session, run, game, gate);
  const preview = yield* undoRun(workshop, { dryRun: true });
  if (session.dryRun || (preview.length === 0 && record.state !== "interrupted"))
    return { version: 1, run, game, steps: preview };

  if (!agreed) {
    yield* followWithPlugins(places, session.events);
    const decision = yield* gate.permit({
      surface: "undo",
      subject: run,
      title: `Take back the changes to ${game.name}?`,
      facts: preview.map(({ title, detail }) => ({ label: "Undo", value: detail ? `${title}. ${detail}` : title })),
    });
    if (!decision.allowed) {
      const next = decision.declined ? undefined : "Run it in a terminal, or add --bypass-confirms.";
      return yield* Effect.fail(new FunfaError("refused", `Nothing was taken back. ${decision.reason}`, { next }));
    }
  }
  return { version: 1, run, game, steps: yield* undoRun(workshop, { dryRun: false }) };
}, Effect.scoped);
