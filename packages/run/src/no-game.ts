import { machineFindings } from "@funfa/diagnose/doctor";
import type { SourceStatus } from "@funfa/plan/community";
import type { Machine } from "@funfa/plan/machine";
import { describeMachine } from "./describe-machine.ts";
import { UNDESCRIBED } from "./find-game.ts";
import type { RunOutcome } from "./outcome.ts";

/** With no launcher and no store to look in, all that funfa can report is the machine. */
export function withoutAGame(run: string, query: string, machine: Machine, store: SourceStatus): RunOutcome {
  return {
    version: 1,
    run,
    game: { id: null, name: query, launcher: null, installed: false, lastPlayed: null, ...UNDESCRIBED },
    verdict: "unknown",
    summary:
      "Steam, Heroic and Lutris were not found here, and Steam's store could not be reached to look the game up.",
    findings: [
      {
        id: "no-launcher",
        severity: "hint",
        message:
          "Next: install Steam and start it once, or set STEAM_DIR to its folder. " +
          "With a network connection alone, funfa can still say whether the game should run.",
        evidence: [],
      },
      {
        id: "this-machine",
        severity: "hint",
        message: "What funfa knows of this machine:",
        evidence: describeMachine(machine),
      },
      ...machineFindings(machine, []),
    ],
    steps: [],
    sources: [store],
    problem: null,
    matchedApp: null,
    fakedHardware: machine.faked,
    author: "rules",
    spent: null,
  };
}
