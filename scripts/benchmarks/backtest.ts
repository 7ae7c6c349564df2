import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { formatDate } from "../../packages/plan/src/units.ts";
import { readDump } from "../../packages/web/src/reports/read-dump.ts";
import { faultsOf, type Report, succeeded } from "../../packages/web/src/reports/report.ts";
import { chanceOf, WEIGHTS, type Weights } from "../../packages/web/src/reports/weighting.ts";
import { goal, repository } from "./measure.ts";

// Usage: bun scripts/benchmarks/backtest.ts [DUMP.tar.gz]
const dump = process.argv[2] ?? join(repository, "../shared/data/web/reports_jun1_2020.tar.gz");
if (!existsSync(dump)) {
  console.log(`skipped: the back-test needs a dump of ProtonDB's reports at ${dump}`);
  process.exit(0);
}

type Row = Report & { app: number };
type Predict = (earlier: Row[], report: Row, usualRate: number) => number;

const rows: Row[] = (await Array.fromAsync(readDump(Bun.file(dump).stream())))
  .flat()
  .map((report, id) => ({ ...report, id, hasNote: false }))
  .sort((a, b) => a.time - b.time);
const cut = (share: number): number => Math.floor(rows.length * share);
const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
const rate = (reports: Row[], faults: number): number => mean(reports.map((row) => Number(succeeded(row, faults))));

/** Learns from the reports before `from`, and predicts those up to `to` whose game has an earlier report. */
function period(from: number, to: number, faults = 0) {
  const learned = rows.slice(0, cut(from));
  const byApp = Map.groupBy(learned, (row) => row.app);
  const later = rows.slice(cut(from), cut(to)).filter((row) => byApp.has(row.app));
  const usualRate = rate(learned, faults);
  const errors = (predict: Predict): number[] =>
    later.map((row) => (predict(byApp.get(row.app) ?? [], row, usualRate) - Number(succeeded(row, faults))) ** 2);
  return { learned, later, errors, brier: (predict: Predict) => mean(errors(predict)) };
}

const weighted =
  (weights: Weights, faults = 0): Predict =>
  (earlier, { vendor, generation }, usualRate) =>
    chanceOf(earlier, { vendor, generation, faults }, usualRate, weights);
const plain: Predict = (earlier) => rate(earlier, 0);

const NONE: Weights = { halfLifeDays: Number.POSITIVE_INFINITY, otherVendor: 1, otherGeneration: 1, priorReports: 0 };
const GRID: Record<keyof Weights, number[]> = {
  halfLifeDays: [NONE.halfLifeDays, 365, 180, 90, 45, 20],
  otherVendor: [1, 0.75, 0.5, 0.25],
  otherGeneration: [1, 0.75, 0.5],
  priorReports: [0, 0.5, 1, 2, 4],
};
const names = Object.keys(GRID) as (keyof Weights)[];

const tuning = period(0.5, 0.75);
const [chosen] = names
  .reduce((all, name) => all.flatMap((weights) => GRID[name].map((value) => ({ ...weights, [name]: value }))), [NONE])
  .map((weights) => ({ weights, brier: tuning.brier(weighted(weights)) }))
  .sort((a, b) => a.brier - b.brier)
  .map(({ weights }) => weights) as [Weights];

const test = period(0.75, 1);
const day = (share: number): string => formatDate(rows[Math.min(cut(share), rows.length - 1)]?.time ?? 0);
console.log(`${basename(dump)}: ${rows.length} reports from ${day(0)} to ${day(1)}`);
console.log(`Weights chosen on ${tuning.later.length} reports from ${day(0.5)} to ${day(0.75)}:`, chosen);
console.log("Weights in use:", WEIGHTS);
console.log(
  `Brier scores on ${test.later.length} later reports, learning from the ${test.learned.length} before them:`,
);

/** A 95% interval for how much lower `a`'s score is than `b`'s. One game's reports are not independent. */
function gain(a: Predict, b: Predict): string {
  const [ours, theirs] = [test.errors(a), test.errors(b)];
  const differences = theirs.map((error, at) => error - (ours[at] ?? 0));
  const average = mean(differences);
  const byGame = Map.groupBy(differences, (_, at) => test.later[at]?.app).values();
  const spread = Math.hypot(...byGame.map((game) => (mean(game) - average) * game.length)) / differences.length;
  return `${average.toFixed(4)} ± ${(1.96 * spread).toFixed(4)}`;
}

const line = (what: string, predict: Predict, note = ""): void =>
  console.log(`  ${test.brier(predict).toFixed(4)}  ${what}${note && `, ${note}`}`);
const inUse = weighted(WEIGHTS);
line("the rate of all games", (_earlier, _report, usualRate) => usualRate);
line("the game's plain success rate", plain);
line("the prior alone", weighted({ ...NONE, priorReports: WEIGHTS.priorReports }));
line("the weights in use", inUse, `gain over the plain rate ${gain(inUse, plain)}`);
for (const name of names.filter((each) => WEIGHTS[each] !== NONE[each])) {
  const without = weighted({ ...WEIGHTS, [name]: NONE[name] });
  line(`those weights without ${name}`, without, `its gain ${gain(inUse, without)}`);
}

console.log('Predicting "works, and without this fault": the plain rate of verdicts, of that outcome, and weighted');
for (const kind of ["slow", "crash", "controller", "sound", "picture", "saves"] as const) {
  const faults = faultsOf([kind]);
  const { brier } = period(0.75, 1, faults);
  const scores = [plain, weighted(NONE, faults), weighted(WEIGHTS, faults)].map((predict) => brier(predict).toFixed(4));
  console.log(`  ${scores.join("  ")}  ${kind}`);
}

const [ours, baseline] = [test.brier(inUse), test.brier(plain)];
goal(
  "Brier score of the weighted reports",
  ours.toFixed(4),
  `under the plain rate's ${baseline.toFixed(4)}`,
  ours < baseline,
);
