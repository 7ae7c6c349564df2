import type { Game } from "@funfa/plan/game";
import type { Plan, StepOutcome } from "@funfa/plan/plan";
import type { Step } from "@funfa/plan/step";
import type { Change, Line, Settlement, Snapshot } from "./format.ts";

export interface Recorded {
  id: number;
  change: Change;
  settled?: Settlement;
  settledAt?: number;
}

/** One try at one step. It has no outcome while it runs, or when it was killed. */
export interface Attempt {
  index: number;
  step: Step;
  by?: string;
  changes: Recorded[];
  copies: { subject: string; to: string }[];
  snapshot: Snapshot | null;
  outcome?: StepOutcome;
  endedAt?: number;
}

/** A journal's lines, added up. */
export interface Story {
  run: string;
  startedAt: number;
  game: Game;
  plan: Plan;
  attempts: Attempt[];
  changes: Recorded[];
  /** The run's folders on other drives. */
  stores: string[];
  replacingIn: string[];
  trusted: string[];
  undoing: boolean;
  /** Changes numbered below this have lost their backups. */
  prunedBelow: number;
}

export function startStory({ run, at, game, plan }: Extract<Line, { type: "run" }>): Story {
  const empty = { attempts: [], changes: [], stores: [], replacingIn: [], trusted: [], undoing: false, prunedBelow: 0 };
  return { run, startedAt: at, game, plan, ...empty };
}

function present<T>(value: T | undefined): T {
  if (value === undefined) throw new Error("it refers to a line that is missing");
  return value;
}

export function addLine(story: Story, line: Line): void {
  const attempt = (): Attempt => present(story.attempts.at(-1));
  switch (line.type) {
    case "begin":
      story.attempts.push({ index: line.index, step: line.step, by: line.by, changes: [], copies: [], snapshot: null });
      return;
    case "end":
      attempt().outcome = line.outcome;
      attempt().endedAt = line.at;
      return;
    case "repaired": {
      const failed = present(story.attempts.findLast(({ index }) => index === line.index));
      failed.outcome = { ...present(failed.outcome), repaired: true };
      return;
    }
    case "change": {
      const recorded = { id: story.changes.length, change: line.change };
      story.changes.push(recorded);
      attempt().changes.push(recorded);
      return;
    }
    case "settled":
      Object.assign(present(story.changes[line.change]), { settled: line.as, settledAt: line.at });
      return;
    case "store":
      story.stores.push(line.path);
      return;
    case "replacing":
      story.replacingIn.push(line.folder);
      return;
    case "snapshot":
      attempt().snapshot = line.snapshot;
      return;
    case "copied":
      attempt().copies.push(line);
      return;
    case "trusted":
      story.trusted = story.trusted.concat(line.sha256);
      return;
    case "undo_begin":
    case "undo_end":
      story.undoing = line.type === "undo_begin";
      return;
    case "pruned":
      story.prunedBelow = story.changes.length;
      return;
    default:
      throw new Error("its type is unknown");
  }
}

/** Whether the change may still be in effect. */
export const stands = ({ settled }: Recorded): boolean => settled === undefined || settled === "superseded";

export function unfinishedAttempt(story: Story): Attempt | undefined {
  const last = story.attempts.at(-1);
  return last?.outcome ? undefined : last;
}

export const isUnfinished = (story: Story): boolean => story.undoing || unfinishedAttempt(story) !== undefined;

export const wasUndone = ({ outcome, changes }: Attempt): boolean =>
  outcome?.status === "applied" && changes.some(({ settled }) => settled !== "dropped") && !changes.some(stands);
