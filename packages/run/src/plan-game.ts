import { newRunId, recordRun } from "@funfa/apply/runs";
import { withCautions } from "@funfa/diagnose/cautions";
import { problemFrom } from "@funfa/diagnose/problem";
import type { FunfaError } from "@funfa/plan/error";
import { Effect, Fiber, type Scope } from "effect";
import { consult, loadAgent, orNothing } from "./adviser.ts";
import { browseGames, findGame } from "./find-game.ts";
import { investigate } from "./investigate.ts";
import { withoutAGame } from "./no-game.ts";
import { outcomeOf, type RunOutcome, type ShowPlan } from "./outcome.ts";
import { reviewPlan, stepsOfFix } from "./review.ts";
import type { Session } from "./session.ts";

export interface PlanRequest {
  /** Empty lets the player pick from their games. */
  query: string;
  problem?: string | undefined;
  log?: string | undefined;
  useAgent: boolean;
}

/** The main job: find, gather, draft, agent, review, apply. */
export const planGame = Effect.fnUntraced(function* (
  session: Session,
  request: PlanRequest,
  show: ShowPlan,
): Effect.fn.Return<RunOutcome, FunfaError, Scope.Scope> {
  const run = newRunId();
  const loading = yield* Effect.forkChild(request.useAgent ? loadAgent(session) : Effect.succeed(null));
  const machine = session.machine();
  const found = yield* request.query ? findGame(session, request.query) : browseGames(session);
  if (found.type === "nowhere") {
    yield* Fiber.join(loading);
    const outcome = withoutAGame(run, request.query, machine, found.source);
    show(outcome);
    return outcome;
  }

  const problem = request.problem?.trim() ? problemFrom(request.problem) : null;
  const { dossier, draft } = yield* investigate(session, found.game, { problem, log: request.log });
  const gate = yield* session.gateFor(run, dossier.game);
  const agent = yield* Fiber.join(loading);
  if (request.useAgent && !agent)
    session.notice("No model is signed in, so this plan is from rules. `funfa login` adds one.");
  const { adviser, plan: advised } = yield* consult(session, agent, { dossier, draft, gate });

  const author = advised ? "model" : "rules";
  for (let plan = advised ?? draft; ; ) {
    plan = withCautions(dossier, plan);
    const outcome: RunOutcome = { ...outcomeOf(run, dossier, plan, author), spent: adviser?.spent() ?? null };
    show(outcome);
    if (session.dryRun) return outcome;

    const consent = yield* reviewPlan(session, { run, gate, dossier, plan, canRevise: advised !== null });
    if (consent.type === "decided") {
      recordRun(session.places, run, dossier.game, plan);
      const due = stepsOfFix(plan, consent.fix);
      if (due.length === 0) return outcome;
      const { carryOut } = yield* Effect.promise(() => import("./carry-out.ts"));
      const steps = yield* carryOut(session, { run, dossier, gate, plan, due, repairer: advised ? adviser : null });
      return { ...outcome, steps, spent: adviser?.spent() ?? null };
    }
    session.events.emit({ type: "stage", text: "Changing the plan" });
    plan = (adviser && (yield* orNothing(session, adviser.revise(consent.text), "The plan stays as it was."))) ?? plan;
  }
}, Effect.scoped);
