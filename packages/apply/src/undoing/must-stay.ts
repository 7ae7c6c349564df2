import { once } from "@funfa/plan/once";
import { statOf } from "../disk/entry.ts";
import type { Change, EntryChange } from "../journal/format.ts";
import { subjectOf } from "../journal/record.ts";
import { type Recorded, type Story, stands } from "../journal/story.ts";
import { hasChangedSince } from "./revert-entry.ts";
import { leftForGood, type Reverted } from "./reverted.ts";

const displacedAFile = (change: Change): boolean =>
  change.type === "tree" ? change.kept !== null : change.type === "entry" && change.before?.type === "file";

/** Why a file that is still as funfa left it must stay, because of what became of the others in `changes`. */
export function mustStay(story: Story, changes: Recorded[]): (recorded: Recorded) => Reverted | null {
  const entries = changes.flatMap(({ change }) => (change.type === "entry" ? [change] : []));
  // A set of saves must not end up half old and half new.
  const firstResaved = once(() => entries.find((change) => change.together && hasChangedSince(change)));
  // Undoing a rename without its backup would take the new name away and not bring the old one back.
  const lostBackups = story.changes.some(
    (recorded) => recorded.id < story.prunedBelow && stands(recorded) && displacedAFile(recorded.change),
  );
  // So would undoing one whose old name the game has taken again.
  const removedFiles = Map.groupBy(
    entries.filter(({ after }) => !after),
    ({ before }) => before?.type === "file" && before.sha256,
  );
  const isRetaken = (removal: EntryChange): boolean =>
    statOf(removal.path)?.isFile() === true && hasChangedSince(removal);

  return ({ id, change }) => {
    if (change.type === "setting") return null;
    if (lostBackups && id < story.prunedBelow) {
      return leftForGood("This run's backups were deleted, so its files stay as they are.");
    }
    const resaved = firstResaved();
    if (resaved) return leftForGood(`${subjectOf(resaved)} has changed since, so this step's files all stay.`);
    const made = change.type === "entry" && !change.before ? change.after : null;
    const removal = made?.type === "file" && removedFiles.get(made.sha256)?.[0];
    return removal && isRetaken(removal)
      ? leftForGood(`${change.path} stays, as it is the earlier ${removal.path}`)
      : null;
  };
}
