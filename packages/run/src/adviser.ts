import type { Agent, AgentSession } from "@funfa/agent/agent";
import { followWithPlugins } from "@funfa/agent/plugins";
import type { Gate } from "@funfa/gate/gate";
import type { Dossier } from "@funfa/plan/dossier";
import type { FunfaError } from "@funfa/plan/error";
import type { Plan } from "@funfa/plan/plan";
import { fakeSysFolder } from "@funfa/probe/machine";
import { Effect, type Scope } from "effect";
import type { Session } from "./session.ts";

export const loadAgent = Effect.fnUntraced(function* ({ places, config }: Session) {
  const { prepareAgent } = yield* Effect.promise(() => import("@funfa/agent/prepare"));
  return yield* prepareAgent(places, config);
});

/** A model that fails costs the player nothing but its advice: null leaves the plan before it standing. */
export const orNothing = <T, R>(
  session: Session,
  asked: Effect.Effect<T, FunfaError, R>,
  instead: string,
): Effect.Effect<T | null, FunfaError, R> =>
  Effect.catch(asked, (error) => {
    if (error.code !== "model") return Effect.fail(error);
    session.notice([error.message, error.next, instead].filter(Boolean).join(" "));
    return Effect.succeed(null);
  });

const RULES_STAND = "This plan comes from funfa's rules.";

export interface Advice {
  adviser: AgentSession | null;
  /** Null when there is no model, or it gave no valid plan. */
  plan: Plan | null;
}

export const consult = Effect.fnUntraced(function* (
  session: Session,
  agent: Agent | null,
  { dossier, draft, gate }: { dossier: Dossier; draft: Plan; gate: Gate },
): Effect.fn.Return<Advice, FunfaError, Scope.Scope> {
  const { places, events, scrub, webThrough } = session;
  if (!agent) {
    yield* followWithPlugins(places, events);
    return { adviser: null, plan: null };
  }
  events.emit({ type: "stage", text: `Asking ${agent.model}` });
  const sysFolder = fakeSysFolder(places) ?? undefined;
  const briefing = { dossier, draft, gate, webThrough, events, scrub, sysFolder };
  const adviser = yield* orNothing(session, agent.start(briefing), RULES_STAND);
  return { adviser, plan: adviser && (yield* orNothing(session, adviser.plan, RULES_STAND)) };
});
