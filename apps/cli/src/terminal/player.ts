import type { Question, Reply } from "@funfa/gate/approver";
import { fixNumbers, fixOf } from "@funfa/plan/plan";
import type { Choice, Player } from "@funfa/run/player";
import { Effect } from "effect";
import { renderFix } from "../render/plan.ts";
import { Page } from "./page.ts";

type Prompts = typeof import("./prompts.ts");
type Review = NonNullable<Question["review"]>;

const NO: Choice<Reply> = { value: { type: "reject" }, label: "No" };
const YES: Choice<Reply> = { value: { type: "once" }, label: "Yes" };
// Questions that come from a model's tool call, where a reason for a "no" has someone to read it.
const MODEL_SURFACES = new Set(["bash", "webfetch", "websearch", "skill", "task", "mcp", "doom_loop", "apply_command"]);

const prompting = <T>(ask: (prompts: Prompts, signal: AbortSignal) => Promise<T>): Effect.Effect<T> =>
  Effect.promise(async (signal) => ask(await import("./prompts.ts"), signal));

async function reviewFix(prompts: Prompts, { plan, fix, canRevise }: Review, signal: AbortSignal): Promise<Reply> {
  const others = fixNumbers(plan.steps).filter((other) => other !== fix);
  const onlyAdvice = plan.steps.every((step) => fixOf(step) !== fix || step.kind === "manual");
  const reply = await prompts.choose<Reply>(
    onlyAdvice ? "This fix is for you to do. What next?" : "Apply this fix?",
    [
      ...(onlyAdvice ? [{ ...YES, label: "I will do that" }] : [NO, YES]),
      ...others.map((other) => ({
        value: { type: "other_fix" as const, fix: other },
        label: `Show fix ${other}`,
        hint: plan.steps.find((step) => fixOf(step) === other)?.title,
      })),
      ...(canRevise ? [{ value: { type: "revise" as const, text: "" }, label: "Say what to change" }] : []),
    ],
    { signal },
  );
  if (reply.type === "other_fix") renderFix(new Page("stderr"), plan.steps, reply.fix).gap().print();
  if (reply.type !== "revise") return reply;
  const text = (await prompts.askText("What should change?", { signal })).trim();
  return text ? { type: "revise", text } : reviewFix(prompts, { plan, fix, canRevise }, signal);
}

async function permit(
  prompts: Prompts,
  { surface, title, facts, pattern }: Question,
  signal: AbortSignal,
): Promise<Reply> {
  const always = pattern === null ? [] : [{ label: "Always would allow", value: `${surface} ${pattern}`, exact: true }];
  new Page("stderr").facts([...facts, ...always], 0).print();
  const explained: Reply = { type: "reject", reason: "" };
  const reply = await prompts.choose<Reply>(
    title,
    [
      NO,
      YES,
      ...always.flatMap((): Choice<Reply>[] => [
        { value: { type: "always" }, label: "Always, for this run" },
        { value: { type: "save" }, label: "Always, and save it" },
      ]),
      ...(MODEL_SURFACES.has(surface) ? [{ value: explained, label: "No, and tell the model why" }] : []),
    ],
    { signal },
  );
  return reply === explained ? { type: "reject", reason: await prompts.askText("Why not?", { signal }) } : reply;
}

/** The person at this terminal. A prompt that they cancel ends the run. */
export const terminalPlayer: Player = {
  ask: (question) =>
    prompting(async (prompts, signal) => {
      const asking = question.review ? reviewFix(prompts, question.review, signal) : permit(prompts, question, signal);
      return { ...(await asking), by: "you at the terminal" };
    }),
  choose: (question, choices, search) =>
    prompting((prompts, signal) => prompts.choose(question, choices, { signal, search })),
  write: (question) => prompting((prompts, signal) => prompts.askText(question, { signal })),
};
