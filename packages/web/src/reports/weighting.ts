import { DAY_MS } from "@funfa/plan/units";
import type { GpuClass } from "./gpu-class.ts";
import { type Report, succeeded } from "./report.ts";

export interface Weights {
  /** A report counts half as much as one this many days newer. */
  halfLifeDays: number;
  /** What a report counts from another vendor's card, and from another generation of the same vendor's. */
  otherVendor: number;
  otherGeneration: number;
  /** How many reports the rate of all games is worth, which keeps a game with one report away from 0 and 1. */
  priorReports: number;
}

/** Chosen by scripts/benchmarks/backtest.ts. */
export const WEIGHTS: Weights = { halfLifeDays: 45, otherVendor: 0.75, otherGeneration: 0.75, priorReports: 2 };

/** The player's card, and the faults that they have, as bits of `FAULTS`. */
export interface Asker extends GpuClass {
  faults: number;
}

/** Age counts from the game's newest report: old news is still the best there is for a game with no other. */
export function weightOf(report: Report, asker: Asker, newest: number, weights: Weights = WEIGHTS): number {
  const age = 0.5 ** ((newest - report.time) / DAY_MS / weights.halfLifeDays);
  if (asker.vendor === "other") return age;
  if (report.vendor !== asker.vendor) return age * weights.otherVendor * weights.otherGeneration;
  return !asker.generation || report.generation === asker.generation ? age : age * weights.otherGeneration;
}

/** The chance that the game works for this player. `usualRate` is the share of all games' reports that succeed. */
export function chanceOf(reports: readonly Report[], asker: Asker, usualRate: number, weights = WEIGHTS): number {
  const newest = reports.reduce((time, report) => Math.max(time, report.time), 0);
  let [successes, total] = [usualRate * weights.priorReports, weights.priorReports];
  for (const report of reports) {
    const weight = weightOf(report, asker, newest, weights);
    total += weight;
    if (succeeded(report, asker.faults)) successes += weight;
  }
  return total > 0 ? successes / total : usualRate;
}
