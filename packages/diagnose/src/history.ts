import type { Dossier, PastFix } from "@funfa/plan/dossier";
import { splitWords } from "@funfa/plan/launch-options/words";
import type { Step } from "@funfa/plan/step";

/** The newest run that still stands. */
export const lastChange = ({ history }: Dossier): PastFix | undefined => history.findLast((past) => !past.undoneAt);

export const launchedSince = ({ game, logs }: Dossier, time: number): boolean =>
  (game.lastPlayed ?? 0) > time || logs.some((log) => log.modified > time);

function optionChanges(from: string, to: string): string[] {
  const words = (text: string): Set<string> => new Set(splitWords(text).words.map((word) => word.value));
  const [before, after] = [words(from), words(to)];
  return [
    ...[...after.difference(before)].map((word) => `+${word}`),
    ...[...before.difference(after)].map((word) => `-${word}`),
  ].filter((change) => !/^.(?:%command%$|PROTON_LOG=)/.test(change));
}

/** What a step does to the game, in a form that can be compared. Logging and downloads do nothing to it. */
export function effectsOf(step: Step): string[] {
  const { title, why, fix, confidence, sources, ...fields } = step;
  switch (step.kind) {
    case "delete_log":
    case "install_tool":
      return [];
    case "set_launch_options":
      return optionChanges(step.from ?? "", step.options);
    case "winetricks":
      return step.verbs;
    case "set_proton":
      return [step.tool.replace(/^(GE-Proton|proton-cachyos).*/, "$1")];
    case "set_steam_input":
      return [`steam-input ${step.mode}`];
    default:
      return [JSON.stringify(Object.entries(fields).sort())];
  }
}

/** The runs that tried to fix something, as opposed to turning the log on or off. */
export const attempts = ({ history }: Dossier): PastFix[] =>
  history.filter((past) => past.steps.some((step) => step.kind !== "manual" && effectsOf(step).length > 0));

/** The run that has tried all that these steps would do. One that was undone before any launch proved nothing. */
export function triedIn(dossier: Dossier, steps: readonly Step[]): PastFix | undefined {
  const effects = steps.flatMap(effectsOf);
  if (effects.length === 0) return undefined;
  return dossier.history.findLast((past) => {
    const done = past.steps.flatMap(effectsOf);
    return (
      effects.every((effect) => done.includes(effect)) &&
      (!past.undoneAt || past.failed || launchedSince(dossier, past.appliedAt))
    );
  });
}

/** Whether funfa itself put this word into the launch options. */
export const addedByFunfa = ({ history }: Dossier, word: string): boolean =>
  history.some((past) => !past.undoneAt && past.steps.flatMap(effectsOf).includes(`+${word}`));

export const nameOf = (past: PastFix): string => past.steps.map((step) => step.title).join("; ");
