import type { Dossier } from "./dossier.ts";
import type { Step } from "./step.ts";
import { DAY_MS } from "./units.ts";

/** Denuvo allows five activations a day. funfa uses two at most, and leaves the rest to the player and to undo. */
export const MOST_ACTIVATIONS = 2;

export const hasDenuvo = ({ folder, community }: Pick<Dossier, "folder" | "community">): boolean =>
  Boolean(folder?.denuvo) || /denuvo/i.test(`${community.store?.drm} ${community.wiki?.facts.drm}`);

/** To Denuvo, another Proton or a new prefix is another computer. */
export const usesActivation = (step: Step): boolean => step.kind === "set_proton" || step.kind === "reset_prefix";

/** funfa's own changes in the last 24 hours. Undoing one is a change too. */
export function activationsToday({ history, now }: Pick<Dossier, "history" | "now">): number {
  const isRecent = (time: number | null): boolean => time !== null && now - time < DAY_MS;
  return history.reduce(
    (sum, fix) => sum + fix.steps.filter(usesActivation).length * [fix.appliedAt, fix.undoneAt].filter(isRecent).length,
    0,
  );
}
