import { listRuns, pruneBackups, readRun } from "@funfa/apply/runs";
import { FunfaError } from "@funfa/plan/error";
import type { RunRecord } from "@funfa/plan/run-record";
import { formatBytes, formatDate } from "@funfa/plan/units";
import { Effect, type Scope } from "effect";
import type { Session } from "./session.ts";

function chooseRun({ places, player }: Session): Effect.Effect<RunRecord | null, FunfaError> {
  const records = listRuns(places).filter(({ backupBytes }) => backupBytes > 0);
  if (records.length === 0) return Effect.succeed(null);
  if (!player)
    return Effect.fail(new FunfaError("usage", "Which run?", { next: "Name it: funfa history RUN --prune" }));
  return player.choose(
    "Whose backups?",
    records.map((record) => ({
      value: record,
      label: `${formatDate(record.startedAt)}, ${record.game.name}: ${formatBytes(record.backupBytes)}`,
      hint: record.run,
    })),
  );
}

/** Backups hold the player's own files, so --bypass-confirms is not enough to delete them. Gives the bytes freed. */
export const prune = Effect.fnUntraced(function* (
  session: Session,
  named: string | undefined,
): Effect.fn.Return<number, FunfaError, Scope.Scope> {
  const record = named ? readRun(session.places, named) : yield* chooseRun(session);
  if (!record?.backupBytes) return 0;
  const { run, game, backupBytes } = record;
  const gate = yield* session.gateFor(run, game);
  const decision = yield* gate.permit({
    surface: "prune",
    subject: run,
    needsPerson: true,
    title: `Delete this run's backups of ${game.name}?`,
    facts: [
      { label: "Frees", value: formatBytes(backupBytes) },
      { label: "Mind", value: "the run can no longer be undone, and any saves that it set aside are gone for good" },
    ],
  });
  if (!decision.allowed)
    return yield* Effect.fail(new FunfaError("refused", `The backups were kept. ${decision.reason}`));
  pruneBackups(session.places, run);
  return backupBytes;
}, Effect.scoped);
