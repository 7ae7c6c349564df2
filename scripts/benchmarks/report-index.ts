import { createWriteStream, existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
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
const json = join(folder, "reports_piiremoved.json");

/** The real dump, repeated under new app ids. Gives the app with the most reports. */
async function writeArchive(): Promise<{ id: string; count: number }> {
  const [member] = (await new Bun.Archive(await Bun.file(real).bytes()).files()).values();
  const entries: { app: { steam: { appId: string } } }[] = await member?.json();
  function* text() {
    for (let at = 0; at < REPORTS; at++) {
      const entry = entries[at % entries.length] as (typeof entries)[number];
      const appId = String(Number(entry.app.steam.appId) + 10_000_000 * Math.floor(at / entries.length));
      const copy = JSON.stringify([{ ...entry, app: { ...entry.app, steam: { appId } } }], null, 2);
      yield (at === 0 ? "[" : ",") + copy.slice(1, -2);
    }
    yield "\n]";
  }
  await pipeline(text, createWriteStream(json, { highWaterMark: 1 << 20 }));
  const tar = Bun.spawn(["tar", "-cf", "-", "-C", folder, "reports_piiremoved.json"]);
  await pipeline(tar.stdout, createGzip({ level: 3 }), createWriteStream(archive));
  const [id = "", all = []] =
    [...Map.groupBy(entries, ({ app }) => app.steam.appId)].sort((a, b) => b[1].length - a[1].length)[0] ?? [];
  return { id, count: all.length };
}

const busiest = await writeArchive();
using net = await startInternet();
publishDump(net, NAME, Bun.file(archive));
const { ms, peakMb } = await timed([binary, "update"], { ...net.env, HOME: folder });
const file = join(folder, ".cache/funfa/reports.sqlite");
const indexed = readIndex(file, ({ status }) => status.reports);
if (indexed !== REPORTS) throw new Error(`${indexed} reports were indexed`);
const [packed, unpacked, index] = [archive, json, file].map((path) => formatBytes(statSync(path).size));
console.log(`${REPORTS} reports: ${packed} packed, ${unpacked} unpacked, ${index} as an index`);
goal("funfa update", `${(ms / 1000).toFixed(1)} s`, "under 15 s", ms < 15_000);
goal("its memory", `${peakMb.toFixed(0)} MB`, "under 250 MB", peakMb < 250);

const query = { machine: aMachine(), problem: null };
const times = Array.from({ length: 15 }, (_, copy) => {
  const started = performance.now();
  const app = { id: String(Number(busiest.id) + 10_000_000 * copy), name: "" };
  const total = readIndex(file, (opened) => digestReports(opened, app, query))?.value?.total;
  if (total !== busiest.count) throw new Error(`${total} reports were weighed`);
  return performance.now() - started;
});
const what = `opening the index and weighing the busiest game's ${busiest.count} reports`;
const first = times[0] ?? Number.NaN;
goal(what, `${first.toFixed(1)} ms at first, then ${median(times).toFixed(1)} ms`, "under 10 ms", first < 10);
