import type { UndoOutcome, UndoResult } from "@funfa/run/undo";
import type { Page, Tone } from "../terminal/page.ts";
import { renderDetail } from "./ending.ts";

const UNDO_WORDS: Record<UndoOutcome["status"], { mark: string; markTone: Tone }> = {
  proposed: { mark: "Would take back: ", markTone: "faint" },
  undone: { mark: "Taken back: ", markTone: "good" },
  left: { mark: "Left as it is: ", markTone: "warn" },
  for_you: { mark: "For you to do: ", markTone: "warn" },
  failed: { mark: "Failed: ", markTone: "bad" },
};

export function renderUndo(page: Page, { run, game, steps }: UndoResult): Page {
  if (!game || steps.length === 0) return page.say("There is nothing to undo.");
  page.say(`${game.name}, run ${run}`, { tone: "strong" });
  for (const step of steps) renderDetail(page.say(step.title, UNDO_WORDS[step.status]), step);
  const unfinished = steps.some(({ status }) => status === "for_you" || status === "failed");
  return unfinished ? page.gap().say("To try the rest again later:").exact(`funfa undo ${run}`, 2) : page;
}
