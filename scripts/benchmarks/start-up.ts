// How soon the binary answers --help, and how soon it makes its first model request.
import { join } from "node:path";
import { scriptedModel, submit } from "../../packages/agent/test/support/scripted-model.ts";
import { BROTHERHOOD, steamHome } from "../../packages/launchers/test/support/steam-home.ts";
import { put, removeScratch } from "../../packages/plan/test/support/scratch.ts";
import { binary, compare, goal, repository, type Sample, show, timed, workFolder } from "./measure.ts";

process.on("exit", removeScratch);
const folder = workFolder();

async function compiled(name: string, entry: string): Promise<string> {
  const outfile = join(folder, name);
  await timed([process.execPath, "build", "--compile", "--minify", entry, "--outfile", outfile]);
  return outfile;
}

const empty = await compiled("empty", put(join(folder, "empty.ts")));
const help = await compare({ funfa: () => timed([binary, "--help"]), empty: () => timed([empty]) }, 41);
const slower = help.funfa.ms - help.empty.ms;
goal("--help", `${show(help.funfa)}, an empty program ${show(help.empty)}`, "within 10 ms", slower <= 10);

const { home } = steamHome({ games: [BROTHERHOOD] });
let mostRequests = 0;

async function firstRequest(program: string): Promise<Sample> {
  let askedAt = Number.NaN;
  using model = scriptedModel([
    () => {
      askedAt = performance.now();
      return submit([]);
    },
  ]);
  const started = performance.now();
  const env = { HOME: home, FUNFA_FAKE_HARDWARE: "steam-deck", ...model.env };
  const { peakMb } = await timed([program, BROTHERHOOD.name, "--offline", "--dry-run"], env);
  mostRequests = Math.max(mostRequests, model.requests.length);
  return { ms: askedAt - started, peakMb };
}

const plain = await compiled("plain", join(repository, "apps/cli/src/main.ts"));
const first = await compare({ funfa: () => firstRequest(binary), plain: () => firstRequest(plain) }, 15);
const ratio = first.plain.ms / first.funfa.ms;
goal(
  "first model request",
  `${show(first.funfa)}, a plain build ${show(first.plain)}: ${ratio.toFixed(1)}x`,
  "2x",
  ratio >= 2,
);
goal("model requests for an ordinary game", String(mostRequests), "1", mostRequests === 1);
