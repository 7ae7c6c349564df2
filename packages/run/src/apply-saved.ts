import { followWithPlugins } from "@funfa/agent/plugins";
import { interruptedRuns, newRunId, recordRun } from "@funfa/apply/runs";
import { withCautions } from "@funfa/diagnose/cautions";
import { problemFrom } from "@funfa/diagnose/problem";
import type { Gate } from "@funfa/gate/gate";
import { activationsToday, MOST_ACTIVATIONS, usesActivation } from "@funfa/plan/denuvo";
import type { Dossier } from "@funfa/plan/dossier";
import { FunfaError } from "@funfa/plan/error";
import type { Game } from "@funfa/plan/game";
import type { Plan, TrackedStep } from "@funfa/plan/plan";
import type { Step } from "@funfa/plan/step";
import { type Refusal, validate } from "@funfa/plan/validate";
import { Effect, type Scope } from "effect";
import { carryOut } from "./carry-out.ts";
import { askCommunity, gatherDossier } from "./dossier.ts";
import { validDraft } from "./draft.ts";
import { installedGame } from "./find-game.ts";
import { outcomeOf, type RunOutcome, type ShowPlan } from "./outcome.ts";
import { reviewPlan, stepsOfFix } from "./review.ts";
import { loadSavedPlan, type SavedPlan } from "./saved-plan.ts";
import type { Session } from "./session.ts";
import { workshopFor } from "./workshop.ts";

function gameOf({ launchers }: Session, { gameId }: SavedPlan): Game {
  const game = installedGame(launchers, gameId);
  if (game) return game;
  throw new FunfaError("no_match", `The plan is for the game with id ${gameId}, which is not installed here.`, {
    next: "`funfa list` shows the games and their ids.",
  });
}

/** What a killed funfa left is put right first, so that the plan is judged against the game as it will find it. */
const loadAfterRecovery = Effect.fnUntraced(function* (session: Session, source: string) {
  const { places } = session;
  const saved = loadSavedPlan(places, source);
  if (session.dryRun || interruptedRuns(places).length === 0) return saved;
  const { recoverRuns } = yield* Effect.promise(() => import("@funfa/apply/undo"));
  const [run, game] = [saved.run ?? "", gameOf(session, saved)];
  yield* recoverRuns(workshopFor(session, run, game, session.gateWith({ run, game, approvers: [] })));
  session.launchers.reload();
  return saved.run ? loadSavedPlan(places, source) : saved;
});

/** Validates the steps that are still to do. The community's sources are asked only where they could alter the result. */
const examine = Effect.fnUntraced(function* (session: Session, game: Game, saved: SavedPlan, waiting: Plan) {
  // Whose words need no second check: a run's own, validated then, or those that the rules would write now.
  const ownWords = {
    ...saved.plan,
    steps: saved.plan.steps.filter((step) => !("unchecked" in step && step.unchecked)),
  };
  const check = (dossier: Dossier, draft: Plan = saved.run ? ownWords : validDraft(dossier)) =>
    validate(waiting, dossier, { draft, author: "file" });

  const problem = saved.problem ? problemFrom(saved.problem) : null;
  const local = yield* gatherDossier(session, game, { problem, localOnly: true });
  const checked = check(local);
  const hasDoubtfulWords = !Bun.deepEquals(checked, check(local, ownWords));
  const denuvoCouldRefuse = waiting.steps.some(usesActivation) && activationsToday(local) >= MOST_ACTIVATIONS;
  if (!hasDoubtfulWords && !denuvoCouldRefuse) return { dossier: local, ...checked };
  const dossier = { ...local, ...(yield* askCommunity(session, local)) };
  return { dossier, ...check(dossier) };
});

/** The validator's refusals and the floor's. One is enough to stop the whole plan. */
function reasonsToRefuse(steps: Step[], refusals: Refusal[], gate: Gate): Map<Step, string> {
  const reasons = steps.map((step, at): [Step, string] => {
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
  const saved = yield* loadAfterRecovery(session, source);
  const game = gameOf(session, saved);
  const given = saved.plan.steps.filter((step) => !saved.passedOver.has(step));
  const { dossier, plan: checked, refusals } = yield* examine(session, game, saved, { ...saved.plan, steps: given });
  const waiting = withCautions(dossier, checked);
  const run = saved.run ?? newRunId();
  const gate = yield* session.gateFor(run, game);
  const refused = reasonsToRefuse(waiting.steps, refusals, gate);

  const plan = {
    ...saved.plan,
    // A refused summary may hold a command, and a plan with no steps has none to carry the warning.
    summary: refusals.some(({ index }) => index < 0) ? "" : saved.plan.summary,
    steps: saved.plan.steps.map((step) => waiting.steps[given.indexOf(step)] ?? step),
  };
  const outcome = outcomeOf(run, dossier, plan, "file");
  const beforehand = (step: Step): TrackedStep => {
    if (refused.has(step)) return { ...step, status: "denied", detail: refused.get(step) };
    return { ...step, status: "proposed", ...saved.passedOver.get(step) };
  };
  show({ ...outcome, steps: waiting.steps.map(beforehand) });
  if (!session.dryRun) for (const [step, reason] of refused) gate.noteRefusal(step, reason);
  const untried = plan.steps.map(beforehand);
  if (session.dryRun || refused.size > 0) return { ...outcome, steps: untried };

  yield* followWithPlugins(session.places, session.events);
  const consent = yield* reviewPlan(session, { run, gate, dossier, plan: waiting, canRevise: false });
  if (!saved.run) recordRun(session.places, run, game, plan);
  const due = consent.type === "decided" ? stepsOfFix(waiting, consent.fix) : [];
  const tried = yield* carryOut(session, { run, dossier, gate, plan, due });
  return { ...outcome, steps: tried.map((step, at) => (step.status === "proposed" && untried[at]) || step) };
}, Effect.scoped);
