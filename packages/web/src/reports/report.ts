import type { ProblemKind } from "@funfa/plan/dossier";
import type { GpuClass } from "./gpu-class.ts";
import type { Option } from "./options.ts";

/** One ProtonDB report, cut down to what is weighed. */
export interface Report extends GpuClass {
  id: number;
  time: number;
  works: boolean;
  /** The author changed something, having first tried the game as it comes: how that try went. */
  worksUntouched: boolean | null;
  /** Bits of `FAULTS`. */
  faults: number;
  /** What `set_proton` takes. "" is the default, and `OTHER_BUILD` one that funfa cannot select. */
  proton: string;
  /** Those used on the default Proton. On another, the build would get them their credit. */
  options: readonly Option[];
  /** Files or the prefix were changed by hand, or the launch options hold shell code. */
  customised: boolean;
  hasNote: boolean;
}

export const OTHER_BUILD = "?";

/** ProtonDB's questions, each with the problem that it stands for. A fault's bit is its place in this list. */
export const FAULTS: readonly (readonly [question: string, problem: ProblemKind])[] = [
  ["audioFaults", "sound"],
  ["graphicalFaults", "picture"],
  ["windowingFaults", "picture"],
  ["inputFaults", "controller"],
  ["performanceFaults", "slow"],
  ["saveGameFaults", "saves"],
  ["stabilityFaults", "crash"],
];

export const faultsOf = (kinds: readonly ProblemKind[]): number =>
  FAULTS.reduce((bits, [, problem], bit) => (kinds.includes(problem) ? bits | (1 << bit) : bits), 0);

/** For a player whose game is slow, a report that says "works, but slowly" is no success. */
export const succeeded = (report: Report, faults: number): boolean => report.works && (report.faults & faults) === 0;
