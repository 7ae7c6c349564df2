import { join } from "node:path";
import { readText } from "@funfa/files/read";
import { realPath } from "@funfa/gate/real-path";
import { FunfaError } from "@funfa/plan/error";
import { checkVerbs } from "@funfa/plan/validate-step";
import { conflictsOf, isProvided } from "@funfa/plan/verbs";
import { Effect } from "effect";
import type { Workshop } from "../applier.ts";
import { needSpace } from "../disk/guards.ts";
import type { Executor } from "../executor.ts";
import { winetricksCommand } from "../winetricks/means.ts";
import { type Command, runUnconfined } from "../winetricks/run-unconfined.ts";
import { watchedPaths } from "../winetricks/watched-paths.ts";
import { attempt, refuseRunning } from "../workbench.ts";
import { prefixOf } from "./prefix.ts";

/** The .NET Framework verbs are by far the slowest. */
const LIMIT_MS = 45 * 60_000;
const DISK_CHECK_MS = 1000;
const SHOWN_LINES = 8;

const installedIn = (prefix: string): string[] => readText(join(prefix, "winetricks.log"))?.split(/\s+/) ?? [];

/** `--force` also makes winetricks accept a download that it does not recognise, so only a verb that needs it gets it. */
function batches(verbs: string[], installed: string[]): { flags: string[]; verbs: string[] }[] {
  const made: ReturnType<typeof batches> = [];
  for (const verb of verbs) {
    const flags = conflictsOf(verb, installed).length > 0 ? ["-q", "--force"] : ["-q"];
    if (made.at(-1)?.flags.length === flags.length) made.at(-1)?.verbs.push(verb);
    else made.push({ flags, verbs: [verb] });
  }
  return made;
}

const install = Effect.fnUntraced(function* (
  { places, emit }: Workshop,
  command: Command,
  prefix: string,
  wanted: string[],
) {
  for (const { flags, verbs } of batches(wanted, installedIn(prefix))) {
    emit({ type: "stage", text: `Installing ${verbs.join(", ")}, which can take some minutes` });
    const argv = [...command.argv, ...flags, ...verbs];
    const { exitCode, output } = yield* runUnconfined(places, { ...command, argv }, LIMIT_MS);
    const missing = verbs.filter((verb) => !isProvided(verb, installedIn(prefix)));
    if (exitCode === 0 && missing.length === 0) continue;
    const what =
      exitCode === 0 ? `ended without installing ${missing.join(", ")}` : `failed with exit code ${exitCode}`;
    const lines = output.split(/[\r\n]/).filter((line) => /\w/.test(line));
    const printed = lines.length > 0 ? ` It printed:\n${lines.slice(-SHOWN_LINES).join("\n")}` : "";
    return yield* Effect.fail(
      new FunfaError("failed", `winetricks ${what}, so its changes were taken back.${printed}`),
    );
  }
});

export const winetricks: Executor<"winetricks"> = Effect.fnUntraced(function* (step, workshop, changes) {
  const { game } = workshop;
  const [refusal] = checkVerbs(step);
  if (refusal) return yield* Effect.fail(new FunfaError("refused", refusal));
  const prefix = prefixOf(game);
  const present = step.verbs.filter((verb) => isProvided(verb, installedIn(prefix)));
  const wanted = [...new Set(step.verbs)].filter((verb) => !present.includes(verb));
  const skipped = present.length > 0 ? `Already installed: ${present.join(", ")}.` : "";
  if (wanted.length === 0) return { status: "applied", detail: skipped };
  const command = winetricksCommand(workshop, prefix, wanted);
  if ("status" in command) return command;

  refuseRunning(workshop, game);
  yield* changes.backUpSaves;
  const diskCheck = attempt("check the free space", () => needSpace(prefix, 0));
  yield* changes.watch(
    watchedPaths(prefix, game.folder && realPath(game.folder)),
    Effect.raceFirst(
      install(workshop, command, prefix, wanted),
      diskCheck.pipe(Effect.delay(DISK_CHECK_MS), Effect.forever),
    ),
  );
  return { status: "applied", detail: `Installed ${wanted.join(", ")}. ${skipped}`.trim() };
});
