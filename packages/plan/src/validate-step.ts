import { activationsToday, hasDenuvo, MOST_ACTIVATIONS, usesActivation } from "./denuvo.ts";
import type { Dossier } from "./dossier.ts";
import type { Step, StepKind, StepOf } from "./step.ts";
import { checkExecutable } from "./validate-executable.ts";
import {
  checkCommand,
  checkCopySaves,
  checkDownload,
  checkEdit,
  checkIni,
  checkResetPrefix,
} from "./validate-files.ts";
import { checkOptions } from "./validate-options.ts";
import { checkInstallTool, checkSetProton, switchesBuild } from "./validate-proton.ts";
import { checkRegistry } from "./validate-registry.ts";
import { conflictsOf, VERBS } from "./verbs.ts";

/** The setting that each kind writes, which one fix may do only once. */
const SETTINGS = new Map<StepKind, string>([
  ["set_proton", "Proton"],
  ["set_launch_options", "the launch options (set_executable writes them too)"],
  ["set_executable", "the launch options (set_executable writes them too)"],
  ["set_steam_input", "Steam Input"],
]);
const NEEDS_PREFIX: readonly StepKind[] = ["winetricks", "reset_prefix", "set_registry"];

export function checkVerbs({ verbs }: StepOf<"winetricks">, earlier: readonly Step[] = []): string[] {
  const unlisted = verbs.filter((verb) => !VERBS.has(verb));
  if (unlisted.length > 0)
    return [
      `${unlisted.join(", ")}: not among the runtime verbs that funfa installs, which are ${[...VERBS].join(" ")}.`,
    ];
  const all = [...new Set([...earlier.flatMap((step) => (step.kind === "winetricks" ? step.verbs : [])), ...verbs])];
  const clashing = all.filter((verb) => conflictsOf(verb, all).length > 0);
  return clashing.length > 0 ? [`${clashing.join(" and ")} cannot be installed together. Keep only the newest.`] : [];
}

function checkFields(step: Step, fix: readonly Step[], earlier: readonly Step[], dossier: Dossier): string[] {
  const { launcher, folder } = dossier.game;
  const needsFolder = folder ? [] : ["The game has no folder of its own to put this in. Choose another fix."];
  switch (step.kind) {
    case "install_tool":
      return [...checkInstallTool(step), ...(step.tool === "dxvk" || step.tool === "vkd3d-proton" ? needsFolder : [])];
    case "set_proton":
      return checkSetProton(step, earlier, dossier);
    case "set_launch_options":
      return checkOptions(step, fix, dossier);
    case "winetricks":
      return checkVerbs(step, earlier);
    case "reset_prefix":
      return checkResetPrefix(dossier);
    case "edit":
      return checkEdit(step);
    case "download":
      return checkDownload(step);
    case "apply_command":
      return checkCommand(step);
    case "manual":
      return step.instructions.trim() ? [] : ["instructions is empty. Say what the player must do."];
    case "delete_log":
      return [];
    case "set_ini":
      return checkIni(step);
    case "set_registry":
      return checkRegistry(step);
    case "set_steam_input":
      return launcher === "steam" || launcher === "shortcut" ? [] : ["Only games that Steam starts have Steam Input."];
    case "set_executable":
      return checkExecutable(step, dossier);
    case "install_archive":
      return needsFolder;
    case "copy_saves":
      return checkCopySaves(step, dossier);
  }
}

function checkPlaceInFix(step: Step, earlier: readonly Step[], dossier: Dossier): string[] {
  const { game, setup } = dossier;
  const setting = SETTINGS.get(step.kind);
  if (setting && earlier.some(({ kind }) => SETTINGS.get(kind) === setting))
    return [`A fix sets ${setting} at most once. Merge the steps, or give the alternative a fix number of its own.`];
  if (NEEDS_PREFIX.includes(step.kind)) {
    if (game.build === "native" && !earlier.some((other) => switchesBuild(other, game, setup)))
      return [`The game runs as a native build, which has no use for ${step.kind}. Choose another fix.`];
    if (!game.prefix)
      return [`The game has no prefix yet, and ${step.kind} needs one. Ask the player to start it once.`];
  }
  const used = activationsToday(dossier) + earlier.filter(usesActivation).length;
  if (usesActivation(step) && hasDenuvo(dossier) && used >= MOST_ACTIVATIONS)
    return [
      "The game has Denuvo, and this would be the third change of Proton or prefix in a day, which risks a lock-out. " +
        "Choose a fix that changes neither, or leave this one for tomorrow.",
    ];
  return [];
}

const holdsNul = (step: Step): boolean =>
  Object.values(step)
    .flat()
    .some((field) => typeof field === "string" && field.includes("\0"));

/** The reasons to refuse the step at `position` among the steps of its fix. Its prose is judged apart. */
export function checkStep(fix: readonly Step[], position: number, dossier: Dossier): string[] {
  const [step, earlier] = [fix[position] as Step, fix.slice(0, position)];
  if (holdsNul(step)) return ["The step holds a NUL character. Write it as plain text."];
  if (!dossier.game.installed && step.kind !== "manual")
    return [
      "The game is not installed here, so nothing can be changed. Give the advice in the summary or a manual step.",
    ];
  return [...checkFields(step, fix, earlier, dossier), ...checkPlaceInFix(step, earlier, dossier)];
}
