import { fixNumbers, fixOf, type StepOutcome, type Verdict } from "@funfa/plan/plan";
import type { Step } from "@funfa/plan/step";
import { stepFacts } from "@funfa/plan/step-facts";
import { launcherName } from "@funfa/run/game-names";
import type { RunOutcome } from "@funfa/run/outcome";
import type { Page, Tone } from "../terminal/page.ts";
import { renderFaked, renderFindings } from "./findings.ts";

const VERDICTS: Record<Verdict, { words: string; tone: Tone }> = {
  works: { words: "Works", tone: "good" },
  fixable: { words: "Fixable", tone: "warn" },
  blocked: { words: "Blocked", tone: "bad" },
  unknown: { words: "Not sure yet", tone: "warn" },
};

export function renderManual(page: Page, step: Step, indent: number): void {
  if (step.kind !== "manual") return;
  if (step.unchecked) page.say("Unchecked advice: it does not come from funfa's rules.", { indent, tone: "warn" });
  page.instructions(step.instructions, step.unchecked ? indent + 2 : indent);
}

/** Only what `stepFacts` builds starts at the fourth column, so that a plan's own words cannot pose as it. */
function renderStep(page: Page, step: Step & Partial<StepOutcome>, number: number): void {
  const notes = [step.kind === "manual" && "for you to do", step.confidence && `${step.confidence} confidence`].filter(
    Boolean,
  );
  page.say(`${step.title}${notes.length > 0 ? ` (${notes.join(", ")})` : ""}`, {
    indent: 1,
    mark: `${number}. `,
    overhang: 2,
    tone: "strong",
  });
  if (step.why) page.say(step.why, { indent: 4, mark: "Why: ", markTone: "faint" });
  page.facts(stepFacts(step), 4);
  renderManual(page, step, 4);
  if (step.sources?.length) page.say(step.sources.join(", "), { indent: 4, mark: "Source: ", tone: "faint" });
}

export function renderFix(page: Page, steps: readonly Step[], fix: number): Page {
  const count = fixNumbers(steps).length;
  page.heading(count > 1 ? `Fix ${fix} of ${count}` : "The fix");
  for (const [index, step] of steps.filter((each) => fixOf(each) === fix).entries()) renderStep(page, step, index + 1);
  return page;
}

/** The verdict comes first, and the fix on offer last, next to the question about it. */
export function renderPlan(page: Page, outcome: RunOutcome, { everyFix }: { everyFix: boolean }): Page {
  const { game, verdict, summary, findings, steps, matchedApp } = outcome;
  const where =
    game.id === null ? "" : ` (${launcherName(game)}, id ${game.id}${game.installed ? "" : ", not installed"})`;
  page.say(`${game.name}${where}`, {
    mark: `${VERDICTS[verdict].words}: `,
    markTone: VERDICTS[verdict].tone,
    tone: "strong",
  });
  if (summary) page.say(summary, { indent: 2 });
  if (matchedApp)
    page.say(`Other players' evidence is for Steam's ${matchedApp.name} (id ${matchedApp.id}), matched by title.`);
  renderFaked(page, outcome.fakedHardware);
  renderFindings(page.gap(), findings, { brief: steps.length > 0 && !everyFix, ofMachine: game.id === null });

  // Where there is a menu, it leads to the other fixes.
  for (const fix of fixNumbers(steps).slice(0, everyFix ? undefined : 1)) renderFix(page, steps, fix);
  return page;
}
