import type { StepOutcome } from "./plan.ts";
import type { Step } from "./step.ts";

/** What happens during a run. The terminal, Home Assistant's sensors and plugins follow these. */
export type RunEvent =
  | { type: "stage"; text: string }
  | { type: "progress"; text: string; doneBytes: number; totalBytes: number | null }
  | { type: "notice"; text: string }
  | { type: "agent_action"; tool: string; subject: string }
  | { type: "question_asked"; surface: string; title: string; pattern: string | null }
  | { type: "question_answered"; surface: string; title: string; answer: string; by: string }
  | { type: "step_started"; step: Step }
  | { type: "step_finished"; step: Step; outcome: StepOutcome; linesAdded: number; linesRemoved: number };

export type Emit = (event: RunEvent) => void;

export interface Events {
  emit: Emit;
  /** Returns the way to stop following. */
  follow(listener: Emit): () => void;
}

export function makeEvents(): Events {
  const listeners = new Set<Emit>();
  return {
    emit: (event) => {
      for (const listener of listeners) listener(event);
    },
    follow: (listener) => {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}
