// A whole offline plan over a 1 GB Proton log with the cause in the middle, beside `grep -cE` for the same signs.
import { closeSync, openSync, readFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { LOG_SIGNS } from "../../packages/diagnose/src/draft.ts";
import { steamHome } from "../../packages/launchers/test/support/steam-home.ts";
import { GB, MB } from "../../packages/plan/src/units.ts";
import { binary, compare, goal, repository, show, timed, workFolder } from "./measure.ts";

const fixture = (name: string): string =>
  readFileSync(join(repository, "packages/probe/test/fixtures/wine", name), "latin1");
const repeated = (text: string): Buffer => Buffer.from(text.repeat(Math.ceil((4 * MB) / text.length)), "latin1");
const traces = fixture("healthy.log").replace(/^(?!.*:trace:(seh|unwind):).*\n/gm, "");
const CAUSE = fixture("missing-mfc140u.log");

const LOGS = {
  "Wine's traces": repeated(traces),
  "a sign on every line": repeated(
    "812.331:0138:013c:err:   DxvkSubmissionQueue: Command submission failed: VK_ERROR_DEVICE_LOST\n",
  ),
  "one huge line": repeated(traces.replaceAll("\n", " ")),
};

const steam = steamHome({ home: workFolder(), games: [{ id: "4000000", name: "Example Game" }] });
const log = join(steam.home, "steam-4000000.log");
const env = { ...steam.env, FUNFA_FAKE_HARDWARE: "desktop-amd" };
const plan = [binary, "4000000", "--json", "--dry-run", "--no-agent", "--offline"];
const pattern = LOG_SIGNS.map((sign) => sign.replace(/[\\.[\](){}*+?^$|]/g, "\\$&")).join("|");

for (const [name, block] of Object.entries(LOGS)) {
  const file = openSync(log, "w");
  for (const half of [CAUSE, ""]) {
    for (let written = 0; written < GB / 2; ) written += writeSync(file, block);
    writeSync(file, half);
  }
  closeSync(file);
  if (!Bun.spawnSync(plan, { env }).stdout.includes("mfc140u.dll")) throw new Error(`The cause was missed in ${name}`);

  const { funfa, grep } = await compare(
    { funfa: () => timed(plan, env), grep: () => timed(["grep", "-cE", "-e", pattern, log], { LC_ALL: "C" }) },
    3,
  );
  console.log(`1 GB of ${name}, ${LOG_SIGNS.length} signs: funfa ${show(funfa)}; grep ${show(grep)}`);
  goal("time against grep", `${(funfa.ms / grep.ms).toFixed(2)}x`, "2x at most", funfa.ms <= 2 * grep.ms);
  goal("memory", `${funfa.peakMb.toFixed(0)} MB`, "under 150 MB", funfa.peakMb < 150);
}
