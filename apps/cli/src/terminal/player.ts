import type { Question, Reply } from "@funfa/gate/approver";
import { isModelsRequest } from "@funfa/gate/surfaces";
import { FunfaError } from "@funfa/plan/error";
import { fixNumbers, fixOf } from "@funfa/plan/plan";
import { type StepFact, stepFacts } from "@funfa/plan/step-facts";
import type { Choice, Player } from "@funfa/run/player";
import { Effect } from "effect";
import { renderFix } from "../render/plan.ts";
import { Page } from "./page.ts";
import { screenRows } from "./screen.ts";

type Prompts = typeof import("./prompts.ts");
type Review = Question & Required<Pick<Question, "review">>;

const NO: Choice<Reply> = { value: { type: "reject" }, label: "No" };
const YES: Choice<Reply> = { value: { type: "once" }, label: "Yes" };

const ALWAYS: Choice<Reply>[] = [
  { value: { type: "always" }, label: "Always, for this run" },
  { value: { type: "save" }, label: "Always, and save it" },
];

/** A prompt reads Ctrl-C as a key. It is passed on as the signal, which stops the whole run. */
const prompting = <T>(ask: (prompts: Prompts, signal: AbortSignal) => Promise<T>): Effect.Effect<T> =>
  Effect.promise(async (signal) =>
    ask(await import("./prompts.ts"), signal).catch((error: unknown) => {
      if (!(error instanceof FunfaError && error.code === "cancelled")) throw error;
      if (!signal.aborted) process.emit("SIGINT");
      return new Promise<never>(() => {});
    }),
  );

function showFacts(facts: StepFact[], { surface, pattern }: Question): void {
  const value = surface === "plan" ? pattern : `${surface} ${pattern}`;
  const always = pattern !== null && value ? [{ label: "Always would allow", value, exact: true }] : [];
  new Page("stderr").facts([...facts, ...always], 0).print();
}

async function reviewFix(prompts: Prompts, question: Review, signal: AbortSignal): Promise<Reply> {
  const { plan, fix, canRevise } = question.review;
  const steps = plan.steps.filter((step) => fixOf(step) === fix);
  // The gate may add to what the plan showed, as for a path that leads out of the game. And long words of the
  // plan's own may have pushed the real values off the screen.
  const hasScrolled = renderFix(new Page("stderr"), plan.steps, fix).height > screenRows();
  const shown = new Set(hasScrolled ? [] : steps.flatMap(stepFacts).map(({ label }) => label));
  if (hasScrolled && question.facts.length > 0) new Page("stderr").heading("In short, this fix:").print();
  showFacts(
    question.facts.filter(({ label }) => !shown.has(label)),
    question,
  );

  const onlyAdvice = steps.every((step) => step.kind === "manual");
  const others = fixNumbers(plan.steps).filter((other) => other !== fix);
  const reply = await prompts.choose<Reply>(
    onlyAdvice ? "This fix is for you to do. What next?" : question.title,
    [
      ...(onlyAdvice ? [{ ...YES, label: "I will do that" }] : [NO, YES]),
      ...(question.pattern === null ? [] : ALWAYS),
      ...others.map((other) => ({
        value: { type: "other_fix" as const, fix: other },
        label: `Show fix ${other}`,
        hint: plan.steps.find((step) => fixOf(step) === other)?.title,
      })),
      ...(canRevise ? [{ value: { type: "revise" as const, text: "" }, label: "Say what to change" }] : []),
    ],
    { signal },
  );
  if (reply.type === "other_fix") renderFix(new Page("stderr"), plan.steps, reply.fix).print();
  if (reply.type !== "revise") return reply;
  const text = (await prompts.askText("What should change?", { signal })).trim();
  return text ? { type: "revise", text } : reviewFix(prompts, question, signal);
}

async function permit(prompts: Prompts, question: Question, signal: AbortSignal): Promise<Reply> {
  showFacts(question.facts, question);
  const explained: Reply = { type: "reject", reason: "" };
  const reply = await prompts.choose<Reply>(
    question.title,
    [
      NO,
      YES,
      ...(question.pattern === null ? [] : ALWAYS),
      ...(isModelsRequest(question.surface) ? [{ value: explained, label: "No, and tell the model why" }] : []),
    ],
    { signal },
  );
  return reply === explained ? { type: "reject", reason: await prompts.askText("Why not?", { signal }) } : reply;
}

/** The person at this terminal. A prompt that they cancel ends the run. */
export const terminalPlayer: Player = {
  ask: (question) =>
    prompting(async (prompts, signal) => {
      const { review } = question;
      const asking = review ? reviewFix(prompts, { ...question, review }, signal) : permit(prompts, question, signal);
      return { ...(await asking), by: "you at the terminal" };
    }),
  choose: (question, choices, search) =>
    prompting((prompts, signal) => prompts.choose(question, choices, { signal, search })),
  write: (question) => prompting((prompts, signal) => prompts.askText(question, { signal })),
};
