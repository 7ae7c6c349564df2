import { runSandboxed, type SandboxResult } from "@funfa/gate/sandbox";
import { FunfaError } from "@funfa/plan/error";
import { isWithin } from "@funfa/plan/places";
import { formatBytes, GB, MB } from "@funfa/plan/units";
import { Effect, Result } from "effect";
import { inspect } from "../command/inspect.ts";
import { MOST_STAGED_FILES, type StagedCopy, stageCopies } from "../command/staged-copy.ts";
import { needSpace } from "../disk/guards.ts";
import { bytesOf, listTree } from "../disk/listing.ts";
import type { Executor } from "../executor.ts";
import { attempt, refuseRunning } from "../workbench.ts";

const SECONDS = 60;
const OUTPUT_BYTES = MB;
const MOST_ADDED_BYTES = 2 * GB;
const SHOWN_CHARACTERS = 2000;
const DISK_CHECK_MS = 200;

function checkDisk(copies: StagedCopy[]): void {
  for (const { staged, initial } of copies.filter(({ writes }) => writes.length > 0)) {
    needSpace(staged, 0);
    // The command may remove a folder while it is being listed. The check after it has ended is the exact one.
    const listing = Result.getOrElse(
      Result.try(() => listTree(staged)),
      () => initial,
    );
    if (bytesOf(listing) - bytesOf(initial) > MOST_ADDED_BYTES || listing.size - initial.size > MOST_STAGED_FILES) {
      const limit = `${formatBytes(MOST_ADDED_BYTES)} or ${MOST_STAGED_FILES} files`;
      throw new FunfaError("failed", `The command wrote more than its limit of ${limit}, so nothing was changed.`);
    }
  }
}

/** A plan may give an absolute path, but the command sees the game at /game and its prefix at /prefix. */
function asSeenInside(word: string, copies: StagedCopy[]): string {
  const holders = copies.filter(({ real }) => word.startsWith("/") && isWithin(word, real));
  const holder = holders.find(({ writes }) => writes.some((write) => isWithin(word, write))) ?? holders[0];
  return holder ? holder.inside + word.slice(holder.real.length) : word;
}

function trouble({ exitCode, stopped }: SandboxResult): string | null {
  if (stopped === "time") return `was stopped at its time limit of ${SECONDS} seconds`;
  if (stopped === "output") return `was stopped at its output limit of ${formatBytes(OUTPUT_BYTES)}`;
  return exitCode === 0 ? null : `failed with exit code ${exitCode}`;
}

export const applyCommand: Executor<"apply_command"> = Effect.fnUntraced(function* (step, workshop, changes) {
  refuseRunning(workshop, workshop.game);
  if (!workshop.gate.territory.folder) {
    return yield* Effect.fail(
      new FunfaError("refused", `${workshop.game.name} has no folder for a command to run in.`),
    );
  }
  const copies = yield* stageCopies(step, workshop, changes);
  const diskCheck = attempt("measure what the command wrote", () => checkDisk(copies));
  const command = runSandboxed(workshop.places, {
    argv: step.argv.map((word) => asSeenInside(word, copies)),
    cwd: "/game",
    mounts: copies.flatMap(({ mounts }) => mounts),
    seconds: SECONDS,
    outputBytes: OUTPUT_BYTES,
    fileBytes: MOST_ADDED_BYTES,
  });
  const result = yield* Effect.raceFirst(command, diskCheck.pipe(Effect.delay(DISK_CHECK_MS), Effect.forever));
  yield* diskCheck;

  const output = result.output.trim().slice(-SHOWN_CHARACTERS);
  const printed = output ? ` It printed:\n${output}` : "";
  const problem = trouble(result);
  if (problem) {
    const isBlind = output.includes("/prefix/") && output.includes("No such file");
    const hint = isBlind ? " Of /prefix, a command sees only what its writes name." : "";
    const message = `The command ${problem}, so nothing was changed.${hint}${printed}`;
    return yield* Effect.fail(new FunfaError("failed", message));
  }
  const moves = yield* attempt("read what the command wrote", () => copies.flatMap((copy) => inspect(copy, workshop)));
  changes.commit(moves);
  const detail = `${moves.length === 0 ? "It changed nothing." : ""}${printed}`.trim();
  return { status: "applied", ...(detail ? { detail } : {}) };
});
