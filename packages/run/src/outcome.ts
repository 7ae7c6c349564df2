import type { Spent } from "@funfa/agent/agent";
import type { SourceStatus } from "@funfa/plan/community";
import type { Dossier } from "@funfa/plan/dossier";
import type { Game } from "@funfa/plan/game";
import type { Finding, Plan, TrackedStep, Verdict } from "@funfa/plan/plan";

/** A plan and what became of it: the JSON document of `plan` and `apply`, and a plan file in its turn. */
export interface RunOutcome {
  version: 1;
  run: string;
  game: Game | (Omit<Game, "id" | "launcher"> & { id: null; launcher: null });
  verdict: Verdict;
  summary: string;
  findings: Finding[];
  steps: TrackedStep[];
  sources: SourceStatus[];
  problem: string | null;
  /** The Steam app whose community evidence stands in for another launcher's game. */
  matchedApp: { id: string; name: string } | null;
  /** The value of FUNFA_FAKE_HARDWARE. */
  fakedHardware: string | null;
  author: "rules" | "model" | "file";
  spent: Spent | null;
}

export function outcomeOf(run: string, dossier: Dossier, plan: Plan, author: RunOutcome["author"]): RunOutcome {
  const { app } = dossier.community;
  return {
    version: 1,
    run,
    game: dossier.game,
    verdict: plan.verdict,
    summary: plan.summary,
    findings: plan.findings,
    steps: plan.steps.map((step) => ({ ...step, status: "proposed" })),
    sources: dossier.sources,
    problem: dossier.problem?.text ?? null,
    matchedApp: app?.matchedByTitle ? { id: app.id, name: app.name } : null,
    fakedHardware: dossier.machine.faked,
    author,
    spent: null,
  };
}

/** Puts a plan before the player, ahead of any question about it. */
export type ShowPlan = (outcome: RunOutcome) => void;
