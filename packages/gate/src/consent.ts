import { messageOf } from "@funfa/plan/error";
import { Effect, Semaphore } from "effect";
import type { Answer, Question } from "./approver.ts";
import type { Claim } from "./claims.ts";
import type { Decision, GateOptions, Judgement } from "./gate.ts";
import { askPeople, type Silence } from "./people.ts";
import { type Assessment, type Policy, patternToSave } from "./policy.ts";
import { logDecision } from "./review-log.ts";
import { STEP_SURFACES } from "./surfaces.ts";

/** What is being decided, in the words of the review log and of a question. */
export interface Matter extends Pick<Question, "surface" | "title" | "facts"> {
  subject: string;
  assess(): Assessment;
}

export type Desk = ReturnType<typeof openDesk>;

const BYPASS = "--bypass-confirms";

export const ruleName = ({ rule, source }: Judgement): string =>
  source === "floor" && rule === "floor" ? "funfa's safety limits" : `the rule ${rule} (${source})`;

const denied = (by: string, reason: string): Decision => ({ allowed: false, by, reason, declined: false });

export const deniedBy = (judgement: Judgement): Decision & { allowed: false } => ({
  allowed: false,
  by: ruleName(judgement),
  reason: judgement.reason ?? `Denied by ${ruleName(judgement)}.`,
  declined: false,
});

/** What "always" would allow, for a question. Null unless it would cover everything that is asked. */
export function alwaysPattern(surface: string, asks: Claim[]): string | null {
  if (asks.length === 0 || asks.some((claim) => claim.subject.always === null)) return null;
  const words = ({ surface: own, subject }: Claim): string =>
    own === surface && subject.always ? subject.always : `${own} ${subject.always}`.trim();
  return [...new Set(asks.map(words))].join(", ");
}

export const factsOf = (asks: Claim[]): Question["facts"] => asks.flatMap((claim) => claim.fact ?? []);

export function decisionFrom(answer: Answer | Silence): Decision {
  if (answer.type === "silence") return denied(answer.by, answer.reason);
  if (["once", "always", "save"].includes(answer.type)) return { allowed: true, by: answer.by };
  const said = answer.type === "reject" && answer.reason ? `: ${answer.reason}` : ".";
  return { allowed: false, by: answer.by, reason: `Declined by ${answer.by}${said}`, declined: true };
}

/** Turns assessments into decisions for one run: asks one question at a time, remembers answers, and logs. */
export function openDesk(options: GateOptions) {
  const { places, run, emit, approvers, bypassConfirms } = options;
  const turn = Semaphore.makeUnsafe(1);
  /** Real paths outside the game that a person opened. */
  const opened = new Set<string>();
  let logFailed = false;

  function record(matter: Pick<Matter, "surface" | "subject">, { rule, source }: Judgement, made: Decision): Decision {
    const decision = made.allowed ? "allowed" : made.declined ? "declined" : "denied";
    const about = { surface: matter.surface, subject: matter.subject, by: made.by, rule, source };
    const reason = made.allowed ? undefined : made.reason;
    try {
      logDecision(places, options.scrub, { time: new Date().toISOString(), run, decision, ...about, reason });
    } catch (cause) {
      // A full drive must not stand between the player and an undo.
      if (!logFailed) emit({ type: "notice", text: messageOf(cause) });
      logFailed = true;
    }
    return made;
  }

  async function save(policy: Policy, claim: Claim): Promise<void> {
    const pattern = patternToSave(policy, claim);
    const tell = (text: string): void => emit({ type: "notice", text });
    if (pattern !== claim.subject.always)
      tell(`${claim.subject.always} could outrank one of your deny rules, so funfa saves ${pattern ?? "nothing"}.`);
    try {
      if (pattern !== null)
        await options.saveRule({ surface: claim.surface, pattern, action: "allow", source: "saved" });
    } catch (cause) {
      tell(`The rule holds for this run only. ${messageOf(cause)}`);
    }
  }

  const ask = Effect.fnUntraced(function* (policy: Policy, question: Question, asks: Claim[]) {
    const answer = yield* askPeople(options, question);
    if (!decisionFrom(answer).allowed) return answer;
    for (const claim of asks) {
      const { surface, subject, needsPerson = false } = claim;
      if (surface === "external_directory") opened.add(subject.text);
      if (answer.type === "once" || question.pattern === null || subject.always === null) continue;
      policy.grants.push({ surface, pattern: subject.always, needsPerson, by: answer.by });
      if (answer.type === "save") yield* Effect.promise(() => save(policy, claim));
    }
    return answer;
  });

  /** The decision that takes no question, or null when someone must be asked. */
  function unasked({ judgement, asks }: Assessment): Decision | null {
    if (judgement.action === "deny") return deniedBy(judgement);
    if (judgement.action === "allow") return { allowed: true, by: ruleName(judgement) };
    const personal = asks.find((claim) => claim.needsPerson);
    const other = asks.find(({ surface }) => !STEP_SURFACES.includes(surface) && surface !== "undo");
    const why = judgement.reason ? ` ${judgement.reason}` : "";
    if (bypassConfirms && other && !other.needsPerson)
      return denied(
        BYPASS,
        `The rules ask about ${other.surface}, and ${BYPASS} answers only for a plan's steps.${why}`,
      );
    if (bypassConfirms && !personal) return { allowed: true, by: BYPASS };
    if (approvers.length > 0) return null;
    if (personal)
      return denied("nobody", "This needs a person's yes, and nobody was there to ask. Run funfa in a terminal.");
    return denied("nobody", `This needs a yes, and nobody was there to ask.${why}`);
  }

  const decide = Effect.fnUntraced(function* (policy: Policy, matter: Matter) {
    const settle = (assessment: Assessment): Decision | null => {
      const decision = unasked(assessment);
      return decision && record(matter, assessment.judgement, decision);
    };
    const inTurn = Effect.gen(function* () {
      // An "always" that was given while this one waited may have settled it.
      const assessment = matter.assess();
      const settled = settle(assessment);
      if (settled) return settled;
      const { asks, judgement } = assessment;
      const { surface, title } = matter;
      const facts = [...matter.facts, ...factsOf(asks)];
      const answer = yield* ask(policy, { surface, title, facts, pattern: alwaysPattern(surface, asks) }, asks);
      return record(matter, judgement, decisionFrom(answer));
    });
    return settle(matter.assess()) ?? (yield* turn.withPermit(inTurn));
  });

  return {
    decide,
    record,
    opened,
    /** Whether a plan is put to people as a whole. */
    reviews: approvers.length > 0 && !bypassConfirms,
    askInTurn: (policy: Policy, question: Question, asks: Claim[]) => turn.withPermit(ask(policy, question, asks)),
  };
}
