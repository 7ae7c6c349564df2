import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { FunfaError } from "@funfa/plan/error";
import type { Game } from "@funfa/plan/game";
import { isWithin } from "@funfa/plan/places";
import { Effect } from "effect";
import type { UndoOutcome } from "../applier.ts";
import { flush } from "../disk/flush.ts";
import { refuseForeign } from "../disk/guards.ts";
import type { Line, SettingChange } from "../journal/format.ts";
import { SETTING_LABELS, subjectOf } from "../journal/record.ts";
import { type Attempt, type Recorded, stands } from "../journal/story.ts";
import { backUpSaves } from "../saves.ts";
import { explained, inWords, type Workbench } from "../workbench.ts";
import { hasChangedSince, revertEntry } from "./revert-entry.ts";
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
  { id, change }: Recorded,
  justMade: boolean,
): Effect.fn.Return<Reverted, FunfaError> {
  if (change.type === "setting") return yield* revertSetting(workbench, game, change, justMade);
  const { story } = workbench.journal;
  // On a drive that is not plugged in, every file that funfa created would look already gone.
  const home = [story.game.folder, story.game.prefix && dirname(story.game.prefix)].find(
    (folder) => folder && isWithin(change.path, folder),
  );
  if (home && !existsSync(dirname(home))) return leftForNow(`${home} is missing. Plug in its drive and try again.`);
  if (home && !existsSync(home)) return leftForGood(`${home} is gone, as when a game is uninstalled.`);
  refuseForeign(change.path);
  if (change.type === "entry") return revertEntry(workbench, change);
  return yield* revertTree(workbench, game, change, { pruned: id < story.prunedBelow, justMade });
});

function summed(title: string, results: Reverted[]): UndoOutcome {
  const status = WORST_FIRST.find((worst) => results.some((result) => result.status === worst)) ?? "undone";
  const details = [...new Set(results.flatMap(({ detail }) => detail ?? []))];
  const more = details.length > MOST_DETAILS ? [`And ${details.length - MOST_DETAILS} more.`] : [];
  const detail = [...details.slice(0, MOST_DETAILS), ...more].join("\n");
  const paste = results.find((result) => result.paste !== undefined)?.paste;
  return { title, status, ...(detail ? { detail } : {}), ...(paste === undefined ? {} : { paste }) };
}

/** A set of saves, or a prefix with its bookkeeping, must not end up half old and half new. */
function brokenSet(changes: Recorded[]): Reverted | null {
  const changed = changes.find(({ change }) => change.type === "entry" && change.together && hasChangedSince(change));
  return changed ? leftForGood(`${subjectOf(changed.change)} has changed since, so this step's files all stay.`) : null;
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
  let obstacle = brokenSet(changes);
  const unsettled = new Map<string, Line | null>();
  const settle = (): void => {
    flush(paths.map((path) => dirname(path)));
    workbench.journal.write([...unsettled.values()].filter((line) => line !== null));
    unsettled.clear();
  };
  for (const recorded of changes) {
    const subject = subjectOf(recorded.change);
    // Reverting twice is harmless, until an earlier change of the same path has been reverted too.
    if (unsettled.has(subject)) settle();
    const result: Reverted =
      obstacle ??
      (yield* explained(`put back ${subject}`, revertChange(workbench, game, recorded, justMade)).pipe(
        Effect.catch((error) => Effect.succeed<Reverted>({ status: "failed", detail: inWords(error) })),
      ));
    results.push(result);
    if (recorded.change.type === "tree" && result.status !== "undone") obstacle = result;
    const as = result.status === "undone" ? "reverted" : result.lasting ? "superseded" : null;
    unsettled.set(subject, as && { type: "settled", change: recorded.id, as, at: Date.now() });
  }
  settle();
  return summed(attempt.step.title, results);
});
