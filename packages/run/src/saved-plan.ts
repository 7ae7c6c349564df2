import { existsSync, readFileSync, statSync } from "node:fs";
import { readRun } from "@funfa/apply/runs";
import { decodePlanFile, LARGEST_PLAN_FILE } from "@funfa/plan/decode-plan";
import { explain, FunfaError } from "@funfa/plan/error";
import type { Places } from "@funfa/plan/places";
import { fixOf, type Plan, type StepOutcome } from "@funfa/plan/plan";
import type { RecordedStep, RunRecord } from "@funfa/plan/run-record";
import type { Step } from "@funfa/plan/step";
import { formatBytes } from "@funfa/plan/units";

/** What `funfa apply` was given: a plan file, or an earlier run. */
export interface SavedPlan {
  gameId: string;
  plan: Plan;
  problem?: string | undefined;
  /** The run that this resumes. */
  run?: string;
  /** The steps that are not to be applied now, with what to say of each. */
  passedOver: Map<Step, StepOutcome>;
}

const RUN_ID = /^\d[\da-f-]+$/;

function fromFile(path: string): SavedPlan {
  try {
    const stats = statSync(path);
    // A pipe is fine, as in `funfa ... --json | funfa apply /dev/stdin`. A device may never end.
    if (stats.isCharacterDevice() || stats.isBlockDevice())
      throw new FunfaError("usage", `${path} is a device, not a plan file.`);
    if (stats.size > LARGEST_PLAN_FILE) {
      throw new FunfaError(
        "usage",
        `${path} is too large to be a plan file: the limit is ${formatBytes(LARGEST_PLAN_FILE)}.`,
      );
    }
    return { ...decodePlanFile(readFileSync(path), path), passedOver: new Map() };
  } catch (cause) {
    throw explain(cause, `read ${path}`, "usage");
  }
}

const bareStep = ({
  status,
  detail,
  paste,
  repaired,
  partlyDone,
  isRepair,
  approvedBy,
  changes,
  undone,
  ...step
}: RecordedStep) => step as Step;

/** Null for a step that is still to do. A run that began a fix finishes that one; the others need a fresh look. */
function standing(step: RecordedStep, begun: RecordedStep | undefined): StepOutcome | null {
  if (step.repaired) return { status: step.status, repaired: true };
  if (step.status === "applied" && !step.undone) return { status: "applied" };
  const isAbandoned = (step.isRepair && !step.undone) || (begun && fixOf(step) !== fixOf(begun));
  return isAbandoned ? { status: "proposed" } : null;
}

function fromRun({ run, game, verdict, summary, findings, steps: recorded }: RunRecord): SavedPlan {
  const begun = recorded.find(({ status }) => status === "applied" || status === "for_you" || status === "failed");
  const passedOver = new Map<Step, StepOutcome>();
  const steps = recorded.map((each) => {
    const [step, outcome] = [bareStep(each), standing(each, begun)];
    if (outcome) passedOver.set(step, outcome);
    return step;
  });
  return { gameId: game.id, plan: { verdict, summary, findings, steps }, run, passedOver };
}

export const loadSavedPlan = (places: Places, source: string): SavedPlan =>
  RUN_ID.test(source) && !existsSync(source) ? fromRun(readRun(places, source)) : fromFile(source);
