import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { FunfaError } from "@funfa/plan/error";
import type { Game } from "@funfa/plan/game";
import { isWithin } from "@funfa/plan/places";
import { Effect } from "effect";
import type { UndoOutcome } from "../applier.ts";
import { flush } from "../disk/flush.ts";
import { refuseForeign } from "../disk/guards.ts";
import type { Change, Line, SettingChange } from "../journal/format.ts";
import { SETTING_LABELS, subjectOf } from "../journal/record.ts";
import { type Attempt, type Recorded, stands } from "../journal/story.ts";
import { backUpSaves } from "../saves.ts";
import { explained, inWords, type Workbench } from "../workbench.ts";
import { mustStay } from "./must-stay.ts";
import { targetOf, waitForLaterRuns } from "./other-runs.ts";
import { revertEntry } from "./revert-entry.ts";
import { revertTree } from "./revert-tree.ts";
import { leftForGood, leftForNow, type Reverted, UNDONE } from "./reverted.ts";

const WORST_FIRST = ["failed", "for_you", "left", "undone"] as const;
const MOST_DETAILS = 5;

const revertSetting = Effect.fnUntraced(function* (
  workbench: Workbench,
  game: Game,
  { name, before, after }: SettingChange,
  justMade: boolean,
): Effect.fn.Return<Reverted, FunfaError> {
  const { read, write } = yield* workbench.settings;
  const { value } = yield* read(name);
  if (value === before.value) return UNDONE;
  if (value !== after) {
    return leftForGood(
      `${SETTING_LABELS[name]} has been changed since, so it was left as it is: ${value || "not set"}`,
    );
  }
  // Going back to an older Proton makes it delete parts of the prefix at the next launch.
  if (name === "proton" && !justMade) yield* backUpSaves(workbench, game);
  const result = yield* write(name, before, after);
  return result.route === "for_you" ? { status: "for_you", detail: result.instructions, paste: result.paste } : UNDONE;
});

const revertChange = Effect.fnUntraced(function* (
  workbench: Workbench,
  game: Game,
  change: Change,
  justMade: boolean,
): Effect.fn.Return<Reverted, FunfaError> {
  if (change.type === "setting") return yield* revertSetting(workbench, game, change, justMade);
  const { story } = workbench.journal;
  // On a drive that is not plugged in, every file that funfa created would look already gone.
  const home = [story.game.folder, story.game.prefix && dirname(story.game.prefix)].find(
    (folder) => folder && isWithin(change.path, folder),
  );
  if (home && !existsSync(dirname(home))) return leftForNow(`${home} is missing. Plug in its drive and try again.`);
  if (home && !existsSync(home)) {
    const kept = change.type === "tree" && change.kept ? ` What funfa set aside is at ${change.kept}` : "";
    return leftForGood(`${home} is gone, as when a game is uninstalled.${kept}`);
  }
  refuseForeign(change.path);
  if (change.type === "entry") return revertEntry(workbench, change);
  return yield* revertTree(workbench, game, change, justMade);
});

function summed(title: string, results: Reverted[]): UndoOutcome {
  const status = WORST_FIRST.find((worst) => results.some((result) => result.status === worst)) ?? "undone";
  const details = [...new Set(results.flatMap(({ detail }) => detail ?? []))];
  const more = details.length > MOST_DETAILS ? [`And ${details.length - MOST_DETAILS} more.`] : [];
  const detail = [...details.slice(0, MOST_DETAILS), ...more].join("\n");
  const paste = results.find((result) => result.paste !== undefined)?.paste;
  return { title, status, ...(detail ? { detail } : {}), ...(paste === undefined ? {} : { paste }) };
}

/**
 * Takes back what still stands of one step, last change first. It serves rollback, recovery and undo alike.
 * `justMade`: the step is being rolled back by the process that made it.
 */
export const revertAttempt = Effect.fnUntraced(function* (
  workbench: Workbench,
  attempt: Attempt,
  justMade: boolean,
): Effect.fn.Return<UndoOutcome, FunfaError> {
  // A setting is journalled before the folder that its file needs, and must still go first.
  const rank = ({ change }: Recorded): number => (change.type === "setting" ? 0 : 1);
  const changes = attempt.changes
    .filter(stands)
    .reverse()
    .sort((first, second) => rank(first) - rank(second));
  if (changes.length === 0) return summed(attempt.step.title, []);
  const game = workbench.game();
  const paths = changes.flatMap(({ change }) => (change.type === "setting" ? [] : [change.path]));
  if (!justMade && paths.length > 0 && workbench.workshop.launchers.isGameRunning(game)) {
    return summed(attempt.step.title, [leftForNow(`${game.name} is running. Close it and try again.`)]);
  }
  const results: Reverted[] = [];
  const whyItStays = mustStay(workbench.journal.story, changes);
  const laterRun = waitForLaterRuns(workbench, attempt);
  // A prefix and its bookkeeping must not end up half old and half new.
  let obstacle: Reverted | null = null;
  const unsettled = new Map<string, Line | null>();
  const settle = (): void => {
    flush(paths.map((path) => dirname(path)));
    workbench.journal.write([...unsettled.values()].filter((line) => line !== null));
    unsettled.clear();
  };
  for (const recorded of changes) {
    const { id, change } = recorded;
    const [subject, target] = [subjectOf(change), targetOf(change)];
    // Reverting twice is harmless, until an earlier change of the same path has been reverted too.
    if (unsettled.has(target)) settle();
    const revert = Effect.suspend(() => {
      // Two fresh prefixes look alike, so a tree cannot tell by itself that a later run replaced it.
      const stays = obstacle ?? whyItStays(recorded) ?? (change.type === "tree" ? laterRun(change) : null);
      return stays ? Effect.succeed(stays) : revertChange(workbench, game, change, justMade);
    });
    const tried: Reverted = yield* explained(`put back ${subject}`, revert).pipe(
      Effect.catch((error) => Effect.succeed<Reverted>({ status: "failed", detail: inWords(error) })),
    );
    const result = (tried.settled === "superseded" && laterRun(change)) || tried;
    results.push(result);
    if (change.type === "tree" && result.status !== "undone") obstacle = result;
    unsettled.set(target, result.settled ? { type: "settled", change: id, as: result.settled, at: Date.now() } : null);
  }
  settle();
  return summed(attempt.step.title, results);
});
