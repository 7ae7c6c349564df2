import { listRuns, pruneBackups, readRun } from "@funfa/apply/runs";
import { FunfaError } from "@funfa/plan/error";
import type { RunRecord } from "@funfa/plan/run-record";
import { formatBytes, formatDate, GB } from "@funfa/plan/units";
import { Effect, type Scope } from "effect";
import type { RunOutcome } from "./outcome.ts";
import { confirm } from "./player.ts";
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
      {
        label: "Mind",
        value: "undo can no longer put back this run's files, and any saves that it set aside are gone for good",
      },
    ],
  });
  if (!decision.allowed)
    return yield* Effect.fail(new FunfaError("refused", `The backups were kept. ${decision.reason}`));
  pruneBackups(session.places, run);
  return backupBytes;
}, Effect.scoped);

/**
 * A deleted log only moves to the backups, so a large one is offered for pruning at once, provided that the run
 * displaced nothing else of the player's. Gives the bytes freed.
 */
export const offerToFreeLog = Effect.fnUntraced(function* (
  session: Session,
  { run, steps }: RunOutcome,
): Effect.fn.Return<number, FunfaError> {
  const { places, player } = session;
  const tried = steps.filter(({ kind, status }) => status !== "proposed" && kind !== "set_launch_options");
  const isOnlyTheLog =
    tried.length > 0 && tried.every(({ kind, status }) => kind === "delete_log" && status === "applied");
  if (!player || session.dryRun || !isOnlyTheLog) return 0;
  const { backupBytes } = readRun(places, run);
  if (backupBytes < GB || !(yield* confirm(player, `Delete the log for good, to free ${formatBytes(backupBytes)}?`)))
    return 0;
  pruneBackups(places, run);
  return backupBytes;
});
