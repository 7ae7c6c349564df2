import type { Dossier } from "./dossier.ts";
import { checkFloor } from "./launch-options/floor.ts";
import { isSameIssue, type LintContext, lintContext, lintOptions } from "./launch-options/lint.ts";
import { mend } from "./launch-options/mend.ts";
import { asVariable, dllOverrides, variableValue } from "./launch-options/parse.ts";
import { asTyped, COMMAND, type Word } from "./launch-options/words.ts";
import type { Step, StepOf } from "./step.ts";
import { selectedTool, switchesBuild } from "./validate-proton.ts";

/** What the options will meet once the whole fix is applied. */
function contextAfter(fix: readonly Step[], dossier: Dossier): LintContext {
  const choice = fix.find((step) => step.kind === "set_proton");
  if (!choice) return lintContext(dossier);
  const context = lintContext(dossier, selectedTool(choice.tool, fix, dossier));
  if (!switchesBuild(choice, dossier.game, dossier.setup)) return context;
  return { ...context, build: context.build === "native" ? "windows" : "native" };
}

/** The player's words that the new options lack. Mending a slip or adding a DLL override loses nothing. */
function dropped(options: string, had: string): Word[] {
  const kept = new Set(mend(options).options.words.map(({ value }) => value));
  const overrides = dllOverrides(variableValue(options, "WINEDLLOVERRIDES") ?? "");
  const isMerged = (word: Word): boolean => {
    const variable = asVariable(word);
    const own = variable?.name === "WINEDLLOVERRIDES" ? [...dllOverrides(variable.value)] : [];
    return own.length > 0 && own.every(([dll, order]) => overrides.get(dll) === order);
  };
  return mend(had).options.words.filter((word) => word.raw !== COMMAND && !kept.has(word.value) && !isMerged(word));
}

export function checkOptions(step: StepOf<"set_launch_options">, fix: readonly Step[], dossier: Dossier): string[] {
  const had = dossier.game.launchOptions;
  const context = contextAfter(fix, dossier);
  const before = lintOptions(had, context);
  const faults = lintOptions(step.options, context)
    .filter((issue) => !issue.caution && !before.some((old) => isSameIssue(old, issue)))
    .map(({ message, repaired }) => `${message} ${repaired ? `Write: ${repaired}` : "Leave that out."}`);
  // A step that expects other options than the player's fails when it is applied, with a better reason than this one.
  const needsReason = !step.why?.trim() && (step.from ?? had) === had;
  const lost = needsReason ? dropped(step.options, had) : [];
  return [
    ...faults,
    ...checkFloor(step.options, had, dossier.machine.programs),
    ...(lost.length > 0
      ? [`The options drop the player's ${asTyped(lost)}. Keep that, or say in why what it harms.`]
      : []),
  ];
}
