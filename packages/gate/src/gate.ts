import type { Action, Config, PermissionRule } from "@funfa/plan/config";
import type { FunfaError } from "@funfa/plan/error";
import type { Emit } from "@funfa/plan/event";
import type { Places } from "@funfa/plan/places";
import type { Plan } from "@funfa/plan/plan";
import type { Step } from "@funfa/plan/step";
import type { StepFact } from "@funfa/plan/step-facts";
import type { Effect } from "effect";
import type { Approver } from "./approver.ts";

/** Where one game's files are, and the launchers' folders around them. */
export interface Territory {
  folder: string | null;
  prefix: string | null;
  launcherRoots: string[];
  libraries: string[];
}

export interface GateOptions {
  places: Places;
  config: Pick<Config, "permission" | "downloads"> & Partial<Pick<Config, "instructions" | "homeAssistant">>;
  territory: Territory;
  run: string;
  /** Asked side by side; the first answer wins. Empty when nobody is there. */
  approvers: Approver[];
  bypassConfirms: boolean;
  emit: Emit;
  /** Keeps secrets out of the review log. */
  scrub(text: string): string;
  /** Writes an "always and save" answer to the configuration. */
  saveRule(rule: PermissionRule): Promise<void> | void;
  /** Every address of a host. The system's resolver when left out. */
  lookup?(host: string): Promise<string[]>;
}

export interface Request {
  surface: string;
  subject: string;
  /** For the question, where the subject alone does not say enough. */
  title?: string;
  facts?: StepFact[];
  /** Only a person, or an allow rule that names the surface, can allow it. */
  needsPerson?: boolean;
  /** For `judge`: passes over rules whose surface is a wildcard. */
  namedRulesOnly?: boolean;
}

/** What the floor and the rules say, before anyone is asked. */
export interface Judgement {
  action: Action;
  /** Starts with the deciding rule's surface as it was written, such as `bash "rm *": deny`. */
  rule: string;
  /** "floor", "default", or a configuration file. */
  source: string;
  reason?: string;
}

/** `by` names who or what decided. `declined` means that a person said no. */
export type Decision =
  { allowed: true; by: string } | { allowed: false; by: string; reason: string; declined: boolean };

/** A step, with what the gate cannot see in it. */
export interface StepRequest {
  step: Step;
  /** It moves the game between its native and Windows builds. */
  switchesBuild?: boolean;
}

export interface ReviewOptions {
  canRevise: boolean;
  switchesBuild(step: Step): boolean;
  /** What a person should know about a step before they answer. */
  caveats?(step: Step): StepFact[];
  /** The fix to offer first, when that is not the plan's first. */
  startAt?: number;
}

export type Consent = { type: "decided"; fix: number } | { type: "revise"; text: string };

export interface Gate {
  judge(request: Request): Judgement;
  judgeStep(request: StepRequest): Judgement;
  /** Judges, asks where the rules say to, and logs. */
  permit(request: Request): Effect.Effect<Decision>;
  /** Has the plan reviewed once, as a whole, where any step asks. `permitStep` then reuses the answer. */
  review(plan: Plan, options: ReviewOptions): Effect.Effect<Consent>;
  /** The decision already made for this very step object, else a new one. The floor is checked each time. */
  permitStep(request: StepRequest): Effect.Effect<Decision>;
  /** Logs that the validator or the floor refused a step before it could be put to anyone. */
  noteRefusal(step: Step, reason: string): void;
  /** Whether every subject is denied, so that the tool should be hidden. */
  whollyDenied(surface: string): boolean;
  /** The floor for one hop of a request, throwing when it refuses. A download must stay on the allow-list. */
  checkHop(url: string, hop: { download: boolean; redirectedFrom: string | null }): URL;
  /** The public address to dial for this host. Not for use behind a proxy. */
  resolveHost(host: string): Effect.Effect<string, FunfaError>;
  /** Where a plan's path lands now, link by link. Throws when the floor or the rules forbid writing there. */
  resolveWritable(path: string): string;
  /** A gate for a subagent: the stricter of these rules and this gate's, asking the same people. */
  narrowed(rules: PermissionRule[]): Gate;
  territory: Territory;
}
