import { activationsToday, hasDenuvo, MOST_ACTIVATIONS, usesActivation } from "@funfa/plan/denuvo";
import type { Finding } from "@funfa/plan/plan";
import type { Step } from "@funfa/plan/step";
import { counted, formatBytes } from "@funfa/plan/units";
import { switchesBuild } from "@funfa/plan/validate-proton";
import type { Facts } from "./facts.ts";

function buildSwitch({ game, setup }: Facts): string {
  const size = game.build === "native" ? setup?.builds.windows : setup?.builds.native;
  return (
    `The game is downloaded again${size ? ` (${formatBytes(size)})` : ""}. The Linux and Windows editions keep their ` +
    "saves in different places: the old ones stay, but the game may not see them until they are copied over."
  );
}

/** Adds what a step costs to its reason, which the player reads before agreeing. */
export function withCautions(facts: Facts, step: Step): Step {
  const cautions = [
    ...(switchesBuild(step, facts.game, facts.setup) ? [buildSwitch(facts)] : []),
    ...(usesActivation(step) && hasDenuvo(facts) ? ["This uses one of Denuvo's five activations a day."] : []),
  ];
  return cautions.length > 0 ? { ...step, why: [step.why, ...cautions].join(" ") } : step;
}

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
