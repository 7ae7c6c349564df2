import { activationsToday, hasDenuvo, MOST_ACTIVATIONS, usesActivation } from "@funfa/plan/denuvo";
import type { Dossier } from "@funfa/plan/dossier";
import type { Finding, Plan } from "@funfa/plan/plan";
import type { Step } from "@funfa/plan/step";
import { counted, formatBytes } from "@funfa/plan/units";
import { switchesBuild } from "@funfa/plan/validate-proton";
import type { Facts } from "./facts.ts";

function buildSwitch({ game, setup }: Dossier): string {
  const size = game.build === "native" ? setup?.builds.windows : setup?.builds.native;
  return (
    `The game is downloaded again${size ? ` (${formatBytes(size)})` : ""}. The Linux and Windows editions keep their ` +
    "saves in different places: the old ones stay, but the game may not see them until they are copied over."
  );
}

function cautioned(dossier: Dossier, step: Step): Step {
  const cautions = [
    ...(switchesBuild(step, dossier.game, dossier.setup) ? [buildSwitch(dossier)] : []),
    ...(usesActivation(step) && hasDenuvo(dossier) ? ["This uses one of Denuvo's five activations a day."] : []),
  ].filter((caution) => !step.why?.includes(caution));
  return cautions.length > 0 ? { ...step, why: [step.why, ...cautions].join(" ").trim() } : step;
}

/** Adds what each step costs to its reason, which the player reads before agreeing, whoever wrote the plan. */
export const withCautions = (dossier: Dossier, plan: Plan): Plan => ({
  ...plan,
  steps: plan.steps.map((step) => cautioned(dossier, step)),
});

export function denuvoFindings(facts: Facts): Finding[] {
  const { game, folder } = facts;
  if (!game.installed || !hasDenuvo(facts)) return [];
  const used = activationsToday(facts);
  const message =
    "The game has Denuvo, which allows five activations a day, and each change of Proton or of its Windows folder uses one." +
    (used >= MOST_ACTIVATIONS ? " funfa proposes no more of those until tomorrow." : "");
  const shown = folder?.denuvo ? `${folder.denuvo} is protected by it.` : "Its store or wiki page names Denuvo.";
  const evidence = [shown, `funfa used ${counted(used, "activation")} in the last 24 hours.`];
  return [{ id: "denuvo", severity: "hint", message, evidence }];
}
