import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { formatBytes } from "../../packages/plan/src/units.ts";
import { aMachine } from "../../packages/plan/test/support/dossier.ts";
import { digestReports } from "../../packages/web/src/reports/digest.ts";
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
const { unpackedBytes, busiest }: { unpackedBytes: number; busiest: { ids: string[]; reports: number } } =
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

const query = { machine: aMachine(), problem: null };
const times = busiest.ids.map((id) => {
  const started = performance.now();
  const total = readIndex(file, (opened) => digestReports(opened, { id, name: "" }, query))?.value?.total;
  if (total !== busiest.reports) throw new Error(`${total} reports were weighed`);
  return performance.now() - started;
});
const what = `opening the index and weighing the busiest game's ${busiest.reports} reports`;
const [first = Number.NaN, usual] = [times[0], median(times)];
goal(what, `${usual.toFixed(1)} ms (the first call, from source, ${first.toFixed(1)} ms)`, "under 10 ms", usual < 10);
