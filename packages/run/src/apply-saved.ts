import { existsSync, readFileSync, statSync } from "node:fs";
import { followWithPlugins } from "@funfa/agent/plugins";
import { newRunId, readRun, recordRun } from "@funfa/apply/runs";
import { problemFrom } from "@funfa/diagnose/problem";
import type { Gate } from "@funfa/gate/gate";
import { decodePlanFile, LARGEST_PLAN_FILE } from "@funfa/plan/decode-plan";
import type { Dossier } from "@funfa/plan/dossier";
import { explain, FunfaError } from "@funfa/plan/error";
import { fixOf, type Plan, type TrackedStep } from "@funfa/plan/plan";
import type { RecordedStep, RunRecord } from "@funfa/plan/run-record";
import type { Step } from "@funfa/plan/step";
import { formatBytes } from "@funfa/plan/units";
import { validate } from "@funfa/plan/validate";
import { Effect, type Scope } from "effect";
import { carryOut } from "./carry-out.ts";
import { gatherDossier } from "./dossier.ts";
import { validDraft } from "./draft.ts";
import { installedGame } from "./find-game.ts";
import { outcomeOf, type RunOutcome, type ShowPlan } from "./outcome.ts";
import { reviewPlan, stepsOfFix } from "./review.ts";
import type { Session } from "./session.ts";

interface Saved {
  gameId: string;
  plan: Plan;
  problem?: string | undefined;
  /** The run that this resumes. */
  record?: RunRecord;
}

const RUN_ID = /^\d[\da-f-]+$/;

function readPlanFile(path: string): Saved {
  try {
    if (statSync(path).size > LARGEST_PLAN_FILE) {
      throw new FunfaError(
        "usage",
        `${path} is too large to be a plan file: the limit is ${formatBytes(LARGEST_PLAN_FILE)}.`,
      );
    }
    return decodePlanFile(readFileSync(path), path);
  } catch (cause) {
    throw explain(cause, `read ${path}`, "usage");
  }
}

function bareStep({ status, detail, paste, repaired, approvedBy, changes, undone, ...step }: RecordedStep): Step {
  return step;
}

function load({ places }: Session, source: string): Saved {
  if (!RUN_ID.test(source) || existsSync(source)) return readPlanFile(source);
  const record = readRun(places, source);
  const { game, verdict, summary, findings, steps } = record;
  return { gameId: game.id, plan: { verdict, summary, findings, steps: steps.map(bareStep) }, record };
}

/** A run that chose a fix finishes that fix; its alternatives need a fresh look at the game. */
function leftUndone(plan: Plan, record: RunRecord | undefined): Step[] {
  if (!record) return plan.steps;
  const begun = record.steps.find(({ status }) => status === "applied" || status === "for_you" || status === "failed");
  return plan.steps.filter((step, index) => {
    const { status, undone } = record.steps[index] as RecordedStep;
    return (status !== "applied" || undone) && (!begun || fixOf(step) === fixOf(begun));
  });
}

/** Whose words need no second check: a run's own, validated then, or those that the rules would write now. */
const trustedFor = ({ plan, record }: Saved, dossier: Dossier): Plan =>
  record
    ? { ...plan, steps: plan.steps.filter((step) => step.kind !== "manual" || !step.unchecked) }
    : validDraft(dossier);

/** The validator's refusals and the floor's, by step. One is enough to stop the whole plan. */
function refusalsOf(plan: Plan, refusals: { index: number; reason: string }[], gate: Gate): Map<Step, string> {
  const reasons = plan.steps.map((step, at): [Step, string] => {
    const own = refusals.filter(({ index }) => index === at || index < 0).map(({ reason }) => reason);
    const judgement = own.length === 0 ? gate.judgeStep({ step }) : null;
    const floored = judgement?.action === "deny" && judgement.source === "floor";
    return [step, floored ? (judgement.reason ?? judgement.rule) : own.join(" ")];
  });
  return new Map(reasons.filter(([, reason]) => reason));
}

/** Validates, gates and applies a plan file, or what an earlier run left undone. */
export const applySaved = Effect.fnUntraced(function* (
  session: Session,
  source: string,
  show: ShowPlan,
): Effect.fn.Return<RunOutcome, FunfaError, Scope.Scope> {
  const saved = load(session, source);
  const game = installedGame(session.launchers, saved.gameId);
  if (!game) {
    const message = `The plan is for the game with id ${saved.gameId}, which is not installed here.`;
    return yield* Effect.fail(
      new FunfaError("no_match", message, { next: "`funfa list` shows the games and their ids." }),
    );
  }
  const problem = saved.problem ? problemFrom(saved.problem) : null;
  const dossier = yield* gatherDossier(session, game, { problem });
  const run = saved.record?.run ?? newRunId();
  const gate = yield* session.gateFor(run, game);

  const waiting = leftUndone(saved.plan, saved.record);
  const checked = validate({ ...saved.plan, steps: waiting }, dossier, {
    draft: trustedFor(saved, dossier),
    author: "file",
  });
  const plan = {
    ...saved.plan,
    // A refused summary may hold a command, and a plan with no steps has none to carry the warning.
    summary: checked.refusals.some(({ index }) => index < 0) ? "" : saved.plan.summary,
    steps: saved.plan.steps.map((step) => checked.plan.steps[waiting.indexOf(step)] ?? step),
  };
  const outcome = outcomeOf(run, dossier, plan, "file");
  const refused = refusalsOf(checked.plan, checked.refusals, gate);
  const before = plan.steps.map((step, index): TrackedStep => {
    if (refused.has(step)) return { ...step, status: "denied", detail: refused.get(step) };
    const earlier = checked.plan.steps.includes(step) ? undefined : saved.record?.steps[index];
    return { ...step, status: earlier?.status ?? "proposed" };
  });
  show({ ...outcome, steps: before.filter((_, index) => waiting.includes(saved.plan.steps[index] as Step)) });
  if (session.dryRun || refused.size > 0) return { ...outcome, steps: before };

  yield* followWithPlugins(session.places, session.events);
  const consent = yield* reviewPlan(session, gate, dossier, checked.plan, false);
  if (!saved.record) recordRun(session.places, run, game, plan);
  const due = consent.type === "decided" ? stepsOfFix(checked.plan, consent.fix) : [];
  const after = yield* carryOut(session, { run, dossier, gate, plan, due });
  return {
    ...outcome,
    steps: after.map((step, index) => (step.status === "proposed" ? (before[index] ?? step) : step)),
  };
}, Effect.scoped);
