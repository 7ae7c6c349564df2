import type { PastFix } from "@funfa/plan/dossier";
import type { SettingName } from "@funfa/plan/game";
import type { Places } from "@funfa/plan/places";
import type { ChangeView, RecordedStep, RunRecord } from "@funfa/plan/run-record";
import { bytesOf, listTree } from "../disk/listing.ts";
import type { Change } from "./format.ts";
import { backupFolder, runFolder } from "./layout.ts";
import { type Attempt, type Recorded, type Story, stands, wasUndone } from "./story.ts";

export const SETTING_LABELS: Record<SettingName, string> = {
  proton: "Proton",
  launchOptions: "Launch options",
  steamInput: "Steam Input",
};

export const subjectOf = (change: Change): string =>
  change.type === "setting"
    ? SETTING_LABELS[change.name]
    : (change.type === "entry" && change.view?.subject) || change.path;

/** Journalled for undo's sake, and of no interest to a player. */
export const isBookkeeping = (change: Change): boolean => change.type === "entry" && change.describesPrefix === true;

/** Built from the change alone, never from a backup: those of Steam's files and the registry hold logins. */
export function viewOf(change: Change): ChangeView {
  const subject = subjectOf(change);
  if (change.type === "setting") return { subject, before: change.before.value, after: change.after };
  if (change.type === "tree") {
    const { kept, placed } = change;
    if (!kept) return { subject, before: "absent", after: "installed" };
    return { subject, after: placed ? `replaced; the earlier one is at ${kept}` : `moved to ${kept}` };
  }
  if (change.view) return change.view;
  const after = change.after && (change.before ? `changed ${change.after.type}` : `new ${change.after.type}`);
  return { subject, before: change.before?.type ?? "absent", after: after ?? "absent" };
}

/** Leaves out what was never made, and what a failed step rolled back. */
const madeBy = ({ outcome, changes }: Attempt): Recorded[] =>
  changes.filter((recorded) => (outcome?.status === "applied" ? recorded.settled !== "dropped" : stands(recorded)));

function stepsOf(story: Story): RecordedStep[] {
  const steps = story.plan.steps.map(
    (step): RecordedStep => ({ ...step, status: "proposed", changes: [], undone: false }),
  );
  for (const attempt of story.attempts) {
    const copies = attempt.copies.map(({ subject, to }) => ({ subject, after: `copied to ${to}` }));
    const earlier = steps[attempt.index];
    const made = madeBy(attempt).flatMap(({ change }) => (isBookkeeping(change) ? [] : viewOf(change)));
    steps[attempt.index] = {
      ...attempt.step,
      ...(attempt.outcome ?? { status: "proposed" }),
      // Advice is only shown, so nobody approves it.
      approvedBy: attempt.step.kind === "manual" ? undefined : attempt.by,
      isRepair: attempt.index >= story.plan.steps.length || undefined,
      changes: [...(earlier?.partlyDone ? earlier.changes : []), ...made, ...copies],
      undone: wasUndone(attempt),
    };
  }
  return steps.filter(Boolean);
}

function stateOf(story: Story): RunRecord["state"] {
  if (story.changes.some(({ settled }) => settled === undefined)) return "applied";
  return story.attempts.some((attempt) => madeBy(attempt).length > 0) ? "undone" : "planned";
}

export function toRecord(places: Places, story: Story, killed: boolean): RunRecord {
  const { run, startedAt, game, plan } = story;
  const stores = story.attempts.length > 0 ? [runFolder(places, run), ...story.stores] : [];
  return {
    run,
    startedAt,
    game,
    verdict: plan.verdict,
    summary: plan.summary,
    findings: plan.findings,
    state: killed ? "interrupted" : stateOf(story),
    steps: stepsOf(story),
    backupBytes: stores.reduce((bytes, store) => bytes + bytesOf(listTree(backupFolder(store))), 0),
  };
}

export function toPastFix(story: Story): PastFix | null {
  const applied = story.attempts.filter(({ outcome }) => outcome?.status === "applied");
  if (applied.length === 0) return null;
  const lastSettled = story.changes.reduce((latest, { settledAt = 0 }) => Math.max(latest, settledAt), 0);
  return {
    run: story.run,
    appliedAt: applied.at(-1)?.endedAt ?? story.startedAt,
    steps: [...new Map(applied.map(({ index, step }) => [index, step])).values()],
    findings: story.plan.findings,
    undoneAt: stateOf(story) === "undone" ? lastSettled : null,
  };
}
