import { readFileSync } from "node:fs";
import { explain, FunfaError, messageOf } from "@funfa/plan/error";
import type { Places } from "@funfa/plan/places";
import { JOURNAL_VERSION, type Line } from "./format.ts";
import { journalFile } from "./layout.ts";
import { addLine, type Story, startStory } from "./story.ts";

const isRunId = (text: string): boolean => /^\w[\w-]{0,63}$/.test(text);

/** Null when there is no such run. `bytes` leaves out a last line that a kill cut short. */
export function readJournal(places: Places, run: string): { story: Story; bytes: number } | null {
  if (!isRunId(run)) return null;
  const path = journalFile(places, run);
  let content: Buffer;
  try {
    content = readFileSync(path);
  } catch (cause) {
    if (["ENOENT", "ENOTDIR"].includes((cause as NodeJS.ErrnoException).code ?? "")) return null;
    throw explain(cause, `read ${path}`);
  }
  const bytes = content.lastIndexOf("\n") + 1;
  let story: Story | undefined;
  for (const [index, text] of content.toString("utf8", 0, bytes).split("\n").slice(0, -1).entries()) {
    try {
      const line = JSON.parse(text) as Line;
      if (story) addLine(story, line);
      else story = begin(line, run);
    } catch (cause) {
      if (cause instanceof FunfaError) throw cause;
      throw new FunfaError(
        "file",
        `The record of run ${run} is damaged at ${path}:${index + 1}: ${messageOf(cause)}.`,
        {
          next: "The run's backups are in the folder beside that file.",
        },
      );
    }
  }
  return story ? { story, bytes } : null;
}

function begin(line: Line & { version?: number }, run: string): Story {
  if ((line.version ?? 0) > JOURNAL_VERSION) {
    throw new FunfaError("file", `Run ${run} was recorded by a newer funfa (journal version ${line.version}).`, {
      next: "Update funfa to work with it.",
    });
  }
  if (line.type !== "run" || !line.game?.id || !line.plan?.steps) throw new Error("it does not describe a run");
  return startStory({ ...line, run });
}

export function readStory(places: Places, run: string): Story {
  const journal = readJournal(places, run);
  if (journal) return journal.story;
  throw new FunfaError("usage", `There is no run called ${run}.`, { next: "List the runs with: funfa history" });
}

/** The runs that can be read. One bad journal must not hide the others. */
export function readStories(places: Places, runs: string[], skipped?: (error: FunfaError) => void): Story[] {
  return runs.flatMap((run) => {
    try {
      return readJournal(places, run)?.story ?? [];
    } catch (cause) {
      skipped?.(explain(cause, `read run ${run}`));
      return [];
    }
  });
}
