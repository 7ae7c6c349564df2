import type { Dossier } from "./dossier.ts";
import { fixOf, type Plan } from "./plan.ts";
import { resolveTool } from "./resolve-tool.ts";
import type { Step } from "./step.ts";
import { checkText, commandIn } from "./untrusted-text.ts";
import { programPath } from "./validate-executable.ts";
import { checkStep } from "./validate-step.ts";
import { isProvided } from "./verbs.ts";

export { switchesBuild } from "./validate-proton.ts";

export interface Provenance {
  /** The rules' plan, whose words another author may repeat. */
  draft: Plan | null;
  author: "rules" | "model" | "file";
}

export interface Refusal {
  /** The step's, or -1 for the plan as a whole. */
  index: number;
  reason: string;
}

const MOST_FIXES = 3;
export const MOST_STEPS = 100;

function filledIn(step: Step, dossier: Dossier, { draft, author }: Provenance): Step {
  const { game, setup } = dossier;
  const fix = fixOf(step);
  // A file may have been planned against an earlier value. Anyone else plans against the present one.
  const expected = (given: string | undefined, present: string): string =>
    (author === "file" ? given : null) ?? present;
  switch (step.kind) {
    case "set_proton":
      return { ...step, fix, from: expected(step.from, game.forcedProton) };
    case "set_launch_options":
      return { ...step, fix, from: expected(step.from, game.launchOptions) };
    case "set_steam_input":
      return { ...step, fix, from: expected(step.from, setup?.steamInput ?? "default") };
    case "set_executable":
      return { ...step, fix, from: programPath(step.from, dossier), to: programPath(step.to, dossier) };
    case "manual": {
      const { unchecked: _, ...manual } = step;
      const isSame = (other: Step): boolean =>
        other.kind === "manual" && other.instructions.trim() === step.instructions.trim();
      return author === "rules" || draft?.steps.some(isSame) ? { ...manual, fix } : { ...manual, fix, unchecked: true };
    }
    default:
      return { ...step, fix };
  }
}

/** Everything that the player reads is checked like a manual step, or a command would simply move to the title. */
function checkProse(step: Step, isTrusted: (text: string) => boolean, gameName: string): string[] {
  const own = (text = ""): string => {
    if (isTrusted(text)) return "";
    return step.kind === "download" && step.url ? text.replaceAll(step.url, "") : text;
  };
  const fields = {
    title: own(step.title),
    why: own(step.why),
    instructions: step.kind === "manual" && step.unchecked ? step.instructions : "",
  };
  const reasons = Object.entries(fields).flatMap(([name, text]) => {
    const fault = checkText(text, gameName);
    return fault ? `The ${name} field ${fault}` : [];
  });
  const smuggles = step.sources?.some((source) => commandIn(own(source)) !== null);
  return smuggles ? [...reasons, "A source holds a shell command. Give only addresses or names of sources."] : reasons;
}

/** A plan file may be applied twice without harm, but a model that proposes what is already so has missed something. */
function alreadySo(step: Step, fix: readonly Step[], { game, setup, prefixes }: Dossier): boolean {
  if (step.kind === "winetricks")
    return step.verbs.every((verb) => isProvided(verb, prefixes[0]?.verbs ?? [])) && fix.length === 1;
  if (step.kind === "set_launch_options") return step.options === game.launchOptions && fix.length === 1;
  if (step.kind !== "set_proton") return false;
  return (resolveTool(step.tool, setup?.tools ?? [])?.name ?? step.tool) === game.forcedProton && fix.length === 1;
}

/** The one check that every plan meets. The plan returned has `fix`, `from` and `unchecked` filled in. */
export function validate(plan: Plan, dossier: Dossier, provenance: Provenance): { plan: Plan; refusals: Refusal[] } {
  const { draft, author } = provenance;
  const steps = plan.steps.map((step) => filledIn(step, dossier, provenance));
  const filled = { ...plan, steps };
  if (steps.length > MOST_STEPS)
    return { plan: filled, refusals: [{ index: -1, reason: `A plan has at most ${MOST_STEPS} steps.` }] };

  const drafted = new Set([
    draft?.summary,
    ...(draft?.steps ?? []).flatMap((step) => [step.title, step.why, ...(step.sources ?? [])]),
  ]);
  const isTrusted = (text: string): boolean => author === "rules" || drafted.has(text);
  const whole: string[] = [];
  const summaryFault = isTrusted(plan.summary) ? null : checkText(plan.summary, dossier.game.name);
  if (summaryFault) whole.push(`The summary ${summaryFault}`);
  if (plan.verdict === "blocked" && steps.some(({ kind }) => kind !== "manual"))
    whole.push('The verdict "blocked" means that nothing here helps. Change nothing, or give another verdict.');

  const ofSteps = steps.flatMap((step, index) => {
    const number = fixOf(step);
    const fix = steps.filter((other) => fixOf(other) === number);
    const reasons = [...checkStep(fix, fix.indexOf(step), dossier), ...checkProse(step, isTrusted, dossier.game.name)];
    if (!Number.isInteger(number) || number < 1 || number > MOST_FIXES)
      reasons.push(`A plan has at most ${MOST_FIXES} fixes, numbered from 1. Keep the likeliest.`);
    if (author === "model" && alreadySo(step, fix, dossier))
      reasons.push("That is already so, and this fix would change nothing. Leave it out.");
    return reasons.map((reason) => ({ index, reason }));
  });
  return { plan: filled, refusals: [...whole.map((reason) => ({ index: -1, reason })), ...ofSteps] };
}
