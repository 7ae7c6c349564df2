import type { Gate } from "@funfa/gate/gate";
import type { Dossier } from "@funfa/plan/dossier";
import type { FunfaError } from "@funfa/plan/error";
import type { Events } from "@funfa/plan/event";
import type { Plan, StepOutcome } from "@funfa/plan/plan";
import type { Step, StepOf } from "@funfa/plan/step";
import type { Web } from "@funfa/web/web";
import type { Effect, Scope } from "effect";

export interface Briefing {
  dossier: Dossier;
  draft: Plan;
  gate: Gate;
  /** The web as seen through a gate: a subagent's is narrower. */
  webThrough(gate: Gate): Web;
  events: Events;
  scrub(text: string): string;
  /** The `sys` folder of fake hardware, which `bash` then sees as /sys. */
  sysFolder?: string;
}

export interface Spent {
  model: string;
  requests: number;
  tokens: number;
  dollars: number;
  seconds: number;
}

/** A failure with the code `model` (an outage, a spent budget, no valid plan) leaves the draft standing. */
export interface AgentSession {
  /** A validated plan, with the draft's findings. */
  plan: Effect.Effect<Plan, FunfaError>;
  /** Plans again after the player said what to change. */
  revise(wish: string): Effect.Effect<Plan, FunfaError>;
  /**
   * Resumes once with `apply_command` switched on. True when the model's commands ran and it reports a repair. With
   * `willRetry` they need only remove what stopped the step.
   */
  repair(
    failure: { step: Step; outcome: StepOutcome; willRetry: boolean },
    execute: (step: StepOf<"apply_command">) => Effect.Effect<StepOutcome, FunfaError>,
  ): Effect.Effect<boolean, FunfaError>;
  spent(): Spent;
}

/** pi, loaded and with a model chosen. */
export interface Agent {
  model: string;
  start(briefing: Briefing): Effect.Effect<AgentSession, FunfaError, Scope.Scope>;
}

/** How signing in talks to the player. Each prompt rejects when they cancel. */
export interface LoginPrompts {
  select(message: string, options: { id: string; label: string; hint?: string }[]): Promise<string>;
  text(message: string, options: { secret: boolean; signal?: AbortSignal }): Promise<string>;
  /** `exact` is a URL or code to show on a line of its own. */
  tell(message: string, exact?: string): void;
}
