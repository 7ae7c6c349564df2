import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { formatBytes } from "../../packages/plan/src/units.ts";
import { readIndex } from "../../packages/web/src/reports/report-index.ts";
import { startInternet } from "../../packages/web/test/support/internet.ts";
import { publishDump } from "../../packages/web/test/support/services.ts";
import { binary, goal, median, repository, timed, workFolder } from "./measure.ts";

const REPORTS = 350_000;
const NAME = "reports_jun1_2020.tar.gz";
const real = join(repository, "../shared/data/web", NAME);
if (!existsSync(real)) {
  console.log(`skipped: the report index is measured on ${real}`);
  process.exit(0);
}

const folder = workFolder();
const archive = join(folder, NAME);
// In a process of its own, because a child's peak memory is never reported as less than its parent's.
const repeat = join(repository, "packages/web/test/support/repeat-dump.ts");
const { unpackedBytes, busiest }: { unpackedBytes: number; busiest: string } =
  await Bun.$`${process.execPath} ${repeat} ${real} ${archive} ${REPORTS}`.json();

using net = await startInternet();
publishDump(net, NAME, Bun.file(archive));
const { ms, peakMb } = await timed([binary, "update"], { ...net.env, HOME: folder });
const file = join(folder, ".cache/funfa/reports.sqlite");
const indexed = readIndex(file, ({ status }) => status.reports);
if (indexed !== REPORTS) throw new Error(`${indexed} reports were indexed`);
const [packed, unpacked, index] = [statSync(archive).size, unpackedBytes, statSync(file).size].map(formatBytes);
console.log(`${REPORTS} reports: ${packed} packed, ${unpacked} unpacked, ${index} as an index`);
goal("funfa update", `${(ms / 1000).toFixed(1)} s`, "under 15 s", ms < 15_000);
goal("its memory", `${peakMb.toFixed(0)} MB`, "under 250 MB", peakMb < 250);

const weigher = join(folder, "weigh-once");
const source = join(repository, "packages/web/test/support/weigh-once.ts");
await Bun.$`${process.execPath} build ${source} --compile --minify --format=esm --bytecode --outfile ${weigher}`
  .cwd(folder)
  .quiet();
const runs: { ms: number; total: number }[] = [];
for (let round = 0; round < 11; round++) runs.push(await Bun.$`${weigher} ${file} ${busiest}`.json());
const total = runs[0]?.total ?? 0;
if (total < 1000) throw new Error(`the busiest game has only ${total} reports`);
const cold = median(runs.map((run) => run.ms));
const what = `opening the index and weighing the newest 1,000 of a game's ${total} reports, in a new process`;
goal(what, `${cold.toFixed(1)} ms`, "under 10 ms", cold < 10);
