import { changedSomething, type StepStatus, type TrackedStep } from "@funfa/plan/plan";
import { counted } from "@funfa/plan/units";
import type { RunOutcome } from "@funfa/run/outcome";
import type { Page, Tone } from "../terminal/page.ts";
import { renderManual } from "./plan.ts";

export const STATUS_WORDS: Record<StepStatus, { mark: string; markTone: Tone }> = {
  proposed: { mark: "Not tried: ", markTone: "faint" },
  applied: { mark: "Done: ", markTone: "good" },
  for_you: { mark: "For you to do: ", markTone: "warn" },
  declined: { mark: "Declined: ", markTone: "faint" },
  denied: { mark: "Not allowed: ", markTone: "bad" },
  failed: { mark: "Failed: ", markTone: "bad" },
};

export const hasFailed = (steps: TrackedStep[]): boolean =>
  steps.some(({ status, repaired }) => status === "failed" && !repaired);

/** A terminal or --bypass-confirms would lift no other denial. */
const lackedOnlyAYes = ({ status, detail }: TrackedStep): boolean =>
  status === "denied" && Boolean(detail?.startsWith("This needs a yes"));

export function renderDetail(page: Page, { detail, paste }: Pick<TrackedStep, "detail" | "paste">): void {
  if (detail) page.instructions(detail, 2);
  if (paste) page.exact(paste, 4);
}

function renderSpent(page: Page, { spent }: RunOutcome): Page {
  if (!spent) return page;
  const cost = `${spent.tokens.toLocaleString("en")} tokens, $${spent.dollars.toFixed(spent.dollars < 0.1 ? 4 : 2)}`;
  return page.say(`${spent.model}: ${counted(spent.requests, "request")}, ${cost}, ${spent.seconds.toFixed(1)} s.`, {
    tone: "faint",
  });
}

interface Circumstances {
  dryRun: boolean;
  /** There was no terminal to ask at, and no --bypass-confirms. */
  unasked: boolean;
  /** A question stands between the plan and this, so the player's own steps are said again. */
  repeatManual: boolean;
}

/** What changed, what is left to do, and how to take it back. */
export function renderEnding(page: Page, outcome: RunOutcome, { dryRun, unasked, repeatManual }: Circumstances): Page {
  const { steps, run } = outcome;
  const touched = steps.filter(({ status }) => status !== "proposed");
  const any = (status: StepStatus): boolean => touched.some((step) => step.status === status && step.kind !== "manual");
  const changed = steps.some(changedSomething);
  // What the player was to do next makes no sense when the fix itself was turned down.
  const turnedDown = !changed && !any("for_you") && (any("denied") || any("declined"));
  const isMoot = ({ status }: TrackedStep): boolean => status === "declined" || (turnedDown && status === "for_you");
  for (const step of touched.filter((each) => !isMoot(each))) {
    page.say(`${step.title}${step.repaired ? " (the model repaired this)" : ""}`, STATUS_WORDS[step.status]);
    if (step.kind !== "manual" || step.status !== "for_you") renderDetail(page, step);
    else if (repeatManual) renderManual(page, step, 2);
  }
  page.gap();
  if (steps.length > 0 && !changed)
    page.say(dryRun ? "This was a dry run: nothing was changed." : "Nothing was changed.");
  if (unasked && touched.some(lackedOnlyAYes))
    page.say("To be asked, run funfa in a terminal. To accept unasked, add --bypass-confirms.");
  if (any("for_you")) page.say("To let funfa finish this later:").exact(`funfa apply ${run}`, 2);
  if (hasFailed(steps)) page.say("To try again:").exact(`funfa apply ${run}`, 2);
  if (any("applied") && !hasFailed(steps) && outcome.verdict !== "works")
    page.say("Start the game. If it is still wrong, run funfa again: it knows what was tried.");
  if (changed) page.say("To take this back:").exact(`funfa undo ${run}`, 2);
  return renderSpent(page, outcome);
}
