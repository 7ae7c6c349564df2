// Every command on libraries of 50, 500 and 5,000 games, beside protontricks (its command in PROTONTRICKS).
import { join } from "node:path";
import { noShared, shared } from "../../packages/plan/test/support/shared.ts";
import { binary, compare, goal, type Sample, show, timed, workFolder } from "./measure.ts";

if (noShared) {
  console.log("skipped: the generator of Steam libraries in ../shared/tools is not here");
  process.exit(0);
}

const SIZES = [50, 500, 5000];
const GOALS = new Map([
  [500, { list: 4, plan: 5 }],
  [5000, { list: 8, plan: 12 }],
]);
const GAME = { name: "Sekiro", id: "814380" };

const READ_MANIFESTS = `import glob, os, vdf
for library in (".local/share/Steam", "run/media/SD Card"):
    for path in glob.glob(os.path.join(os.environ["HOME"], library, "steamapps/*.acf")):
        vdf.load(open(path, encoding="utf-8"))`;
const EVICT = `import os, sys
for path in [sys.argv[2], *(os.path.join(d, f) for d, _, files in os.walk(sys.argv[1]) for f in files)]:
    if os.path.isfile(path):
        file = os.open(path, os.O_RDONLY); os.posix_fadvise(file, 0, 0, os.POSIX_FADV_DONTNEED); os.close(file)`;

const protontricks = process.env.PROTONTRICKS?.split(" ");
const peerName = protontricks ? "protontricks" : "python3-vdf";
const peer = (...args: string[]): string[] =>
  protontricks ? [...protontricks, ...args] : ["/usr/bin/python3", "-c", READ_MANIFESTS];

const rows = new Map<string, string[]>();
const verdicts: Parameters<typeof goal>[] = [];
const wholePlans: number[] = [];
let mostMemory = 0;

for (const size of SIZES) {
  const home = join(workFolder(), "home");
  await timed(["python3", "-B", shared("tools/make_steam.py"), home, String(size)]);
  await timed(["sync"]);
  const env = { HOME: home, FUNFA_FAKE_HARDWARE: "desktop-amd", WINETRICKS: "/bin/true" };
  const run = (...args: string[]): Promise<Sample> => timed([binary, ...args, "--offline"], env);
  const planFile = join(home, "plan.json");
  const step = { kind: "set_launch_options", title: "Log", why: "A benchmark", options: "PROTON_LOG=1 %command%" };
  await Bun.write(planFile, JSON.stringify({ version: 1, game: { id: GAME.id }, steps: [step] }));

  const commands = {
    "list NAME": ["list", GAME.name],
    list: ["list"],
    "plan, loose name": [GAME.name, "--no-agent"],
    "plan, id": [GAME.id, "--no-agent"],
    doctor: ["doctor"],
    report: ["report", GAME.name],
    apply: ["apply", planFile, "--bypass-confirms"],
    undo: ["undo", "--bypass-confirms"],
    history: ["history"],
  };
  const each = (wrap: (args: string[]) => Promise<Sample>) =>
    Object.fromEntries(Object.entries(commands).map(([name, args]) => [name, () => wrap(args)]));
  const rounds = size > 500 ? 5 : 11;
  const peers = {
    search: () => timed(peer("-s", GAME.name), env),
    findProton: () => timed(peer("--no-bwrap", "--no-runtime", "-c", "true", GAME.id), env),
  };
  const warm = await compare<string>({ ...each((args) => run(...args)), ...peers }, rounds);
  const json = await compare(
    each((args) => run(...args, "--json")),
    rounds,
  );
  const cold = await compare(
    each((args) => timed(["python3", "-c", EVICT, home, binary]).then(() => run(...args))),
    1,
  );

  for (const name of Object.keys(commands)) {
    const samples = [warm[name], json[name], cold[name]] as Sample[];
    const peakMb = Math.max(...samples.map((sample) => sample.peakMb));
    mostMemory = Math.max(mostMemory, peakMb);
    rows.set(name, [
      ...(rows.get(name) ?? []),
      `${samples.map(({ ms }) => ms.toFixed(0)).join(" / ")} ms, ${peakMb.toFixed(0)} MB`,
    ]);
  }
  wholePlans.push(warm["plan, loose name"]?.ms ?? Number.NaN);
  const wanted = GOALS.get(size);
  if (!wanted) continue;
  for (const [ours, theirs, times] of [
    ["list NAME", "search", wanted.list],
    ["plan, loose name", "findProton", wanted.plan],
  ] as const) {
    const [own, other] = [warm[ours], warm[theirs]] as [Sample, Sample];
    const ratio = other.ms / own.ms;
    const measured = `${show(own)}, ${peerName} ${show(other)}: ${ratio.toFixed(1)}x`;
    verdicts.push([`${ours}, ${size} games`, measured, `${times}x protontricks`, ratio >= times]);
  }
}

console.log(
  `| Command (text / --json / cold) | ${SIZES.map((size) => `${size} games`).join(" | ")} |\n|---|---|---|---|`,
);
for (const [name, cells] of rows) console.log(`| ${name} | ${cells.join(" | ")} |`);
for (const verdict of verdicts) goal(...verdict);
goal("most memory", `${mostMemory.toFixed(0)} MB`, "under 100 MB", mostMemory < 100);
const growth = (wholePlans[2] ?? Number.NaN) / (wholePlans[1] ?? Number.NaN);
goal("a plan with ten times the games", `${growth.toFixed(1)}x the time`, "at most 10x", growth <= 10);
