import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { lutrisHome } from "../../../packages/launchers/test/support/lutris-home.ts";
import { steamHome } from "../../../packages/launchers/test/support/steam-home.ts";
import { put, scratch } from "../../../packages/plan/test/support/scratch.ts";
import { noShared, shared } from "../../../packages/plan/test/support/shared.ts";
import { machineFolder } from "../../../packages/probe/test/support/machine-folder.ts";
import { startInternet } from "../../../packages/web/test/support/internet.ts";
import { ADDRESSES, serveGame } from "../../../packages/web/test/support/services.ts";
import { firstFix, GAME, idsOf, playing } from "./support/diagnosing.ts";
import { binary, funfa, inTerminal, repository } from "./support/funfa.ts";

test.skipIf(noShared)(
  "every failure from public bug reports gets the right first fix",
  async () => {
    const scorer = Bun.spawn(["python3", "-B", shared("tools/score_diagnosis.py"), binary], { stderr: "inherit" });
    expect(await scorer.stdout.text()).toMatch(/^(\d+) of \1 right\n$/);
  },
  300_000,
);

describe("a log from real Wine", () => {
  const noDriver = { vulkanBits: [] };
  test.each([
    ["missing-mfc140u", /^winetricks vcrun2022$/, {}],
    ["missing-mfc100-cascade", /^winetricks vcrun2010$/, {}],
    ["missing-msvbvm60", /^winetricks vb6run$/, {}],
    ["missing-physx", /^winetricks physx$/, {}],
    ["missing-own-library", /^manual .*Verify integrity/, {}],
    ["unimplemented-vcruntime140", /^winetricks vcrun2022$/, {}],
    ["no-mono", /^reset_prefix$/, {}],
    ["shader-compiler", /^winetricks d3dcompiler_47$/, {}],
    ["division-by-zero", /^set_launch_options WINE_CPU_TOPOLOGY=8:/, { threads: 32 }],
    ["no-vulkan", /^manual .*pacman -S vulkan-radeon/, {}],
    ["no-vulkan", /^manual .*dnf install mesa-vulkan-drivers/, { ...noDriver, os: "fedora" }],
    ["broken-prefix", /^reset_prefix$/, {}],
    ["prefix-owner", /^manual .*sudo chown -R/, {}],
    ["healthy", /^$/, { threads: 32 }],
  ])("%s gives %p", async (name, fix, machine) => {
    const fixture = join(repository, `packages/probe/test/fixtures/wine/${name}.log`);
    const log = put(join(scratch(), "wine.log"), readFileSync(fixture));
    const plan = await playing({}, machineFolder(machine)).plan("--log", log);
    expect(firstFix(plan)).toMatch(fix);
    const problems = plan.findings.filter(({ severity }) => severity === "problem");
    expect(problems).toHaveLength(name === "healthy" ? 0 : 1);
  });
});

describe("run again after playing", () => {
  const LEAK = "eventfd: Too many open files";

  test("goes from no evidence to a log, to a fix, to cleaning up", async () => {
    const game = playing({ launchOptions: "-novid" });
    expect((await game.fix("--problem", "does not start")).steps.map(({ status }) => status)).toEqual([
      "applied",
      "for_you",
    ]);
    expect(game.options()).toBe("PROTON_LOG=1 %command% -novid");

    game.launch(LEAK);
    await game.fix();
    expect(game.options()).toBe("PROTON_LOG=1 PROTON_NO_ESYNC=1 %command% -novid");

    const untested = await game.plan();
    expect(untested).toMatchObject({
      verdict: "unknown",
      steps: [],
      summary: expect.stringContaining("Start the game"),
    });
    expect(idsOf(untested)).toContain("old-log");
    expect(idsOf(untested)).not.toContain("open-file-limit");

    const log = game.launch("fsync: up and running.");
    expect(await game.fix()).toMatchObject({ verdict: "works", steps: [{ status: "applied" }, { status: "applied" }] });
    expect(game.options()).toBe("PROTON_NO_ESYNC=1 %command% -novid");
    expect(existsSync(log)).toBe(false);
    expect(await game.plan()).toMatchObject({ steps: [], summary: expect.stringMatching(/^Nothing to fix: /) });
  });

  test("does not propose again what did not help, before or after its undo", async () => {
    const game = playing();
    game.launch(LEAK);
    const { run } = await game.fix();
    game.launch(LEAK);
    const again = await game.plan();
    expect(again.findings.find(({ id }) => id === "fix-did-not-help").message).toContain(`funfa undo ${run}`);
    expect(JSON.stringify(again.steps)).not.toContain("PROTON_NO_ESYNC");
    await game.undo();
    expect(JSON.stringify((await game.plan()).steps)).not.toContain("PROTON_NO_ESYNC");
  });

  test("proposes again what was undone before it was tried", async () => {
    const game = playing();
    const first = await game.fix("--problem", "crackling sound");
    await game.undo();
    expect(firstFix(await game.plan("--problem", "crackling sound"))).toBe(firstFix(first));
  });

  test("at a terminal, offers the undo and then the next fix", async () => {
    const game = playing();
    await game.fix("--problem", "crackling sound");
    const terminal = inTerminal([GAME.id, "--offline", "--no-agent", "--problem", "still crackles"], game.where);
    await terminal.choose("Take it back", "Yes");
    await terminal.see("pw-metadata");
    terminal.type("\x03");
    const { text } = await terminal.finish();
    expect(text.split("Taken back").at(-1)).not.toContain("PULSE_LATENCY_MSEC");
    expect(game.options()).toBeUndefined();
  });
});

describe("with no sign of trouble", () => {
  test("a game gets its ratings and nothing to fix", async () => {
    const plan = await playing({ deck: { category: 3 } }).plan();
    expect(plan).toMatchObject({ verdict: "works", steps: [] });
    expect(plan.summary).toStartWith("Nothing to fix");
    expect(plan.findings).toMatchObject([{ id: "ratings", message: "Valve rates it verified on Steam Deck." }]);
  });

  test.each([
    ["Supported", "works", /should run here/],
    ["Denied", "blocked", /anti-cheat blocks Linux/],
  ])("a game that is not installed, rated gold, with anti-cheat %s", async (antiCheat, verdict, summary) => {
    const internet = await startInternet();
    serveGame(internet, GAME, { antiCheat });
    const { json } = await funfa([GAME.name, "--json", "--no-agent"], { home: steamHome().home, env: internet.env });
    internet.stop();
    expect(json).toMatchObject({ verdict, steps: [], summary: expect.stringMatching(summary) });
    expect(json.findings[0].message).toContain("gold");
  });
});

test("a game on a card that is not plugged in gets a plain finding and no step", async () => {
  const steam = steamHome();
  const library = steam.addLibrary();
  steam.addGame({ ...GAME, library });
  rmSync(library, { recursive: true });
  const { json } = await funfa([GAME.id, "--json", "--offline", "--problem", "does not start"], { home: steam.home });
  expect(json).toMatchObject({ verdict: "unknown", steps: [] });
  expect(json.findings[0]).toMatchObject({ id: "drive-not-mounted", evidence: [`${library} is not there.`] });
});

test("doctor names the machine's problems and each game's, worst first", async () => {
  const banned = { category: 1, tests: [[2, "UnsupportedAntiCheatConfiguration"]] };
  const { home } = steamHome({
    games: [
      { id: "10", name: "Fine" },
      { id: "20", name: "Idle option", launchOptions: "PROTON_USE_D9VK=1 %command%" },
      { id: "30", name: "Broken options", launchOptions: "gamemoderun" },
      { id: "40", name: "Lost Proton", proton: "GE-Proton7-1" },
      { id: "50", name: "Banned", deck: banned },
    ],
  });
  const sysctl = { "vm/max_map_count": 65530 };
  const machine = machineFolder({
    os: "ubuntu",
    vulkanBits: [64],
    sysctl,
    mounts: [{ at: home, filesystem: "exfat" }],
  });
  const { json } = await funfa(["doctor", "--json", "--offline"], { home, env: { FUNFA_FAKE_HARDWARE: machine } });
  expect(idsOf(json)).toEqual(["filesystem", "vulkan-32bit", "max-map-count"]);
  expect(json.findings[1].message).toContain("\n    sudo apt install mesa-vulkan-drivers:i386 libvulkan1:i386\n");
  expect(json.games.filter(({ findings }) => findings.length > 0).map((game) => [game.name, ...idsOf(game)])).toEqual([
    ["Banned", "anticheat-denied"],
    ["Lost Proton", "proton-gone"],
    ["Broken options", "launch-options-broken"],
    ["Idle option", "launch-options"],
  ]);
});

test.each([["doctor"], [GAME.name]])(
  "with no Steam, `funfa %s` puts each command to paste on a line of its own",
  async (word) => {
    const env = { FUNFA_FAKE_HARDWARE: machineFolder({ sysctl: { "vm/max_map_count": 65530 } }) };
    const { stdout } = await funfa([word, "--offline"], { home: scratch(), env });
    expect(stdout).toMatch(/^ +echo 'vm.max_map_count = 1048576' \| sudo tee \S+\n +sudo sysctl --system$/m);
  },
);

test("a protonfix comes from an installed GE-Proton, or from its repository when that build has none", async () => {
  using internet = await startInternet();
  const python = (argument) => `from protonfixes import util\ndef main():\n    util.append_argument('${argument}')\n`;
  internet.serve(ADDRESSES.protonfixes, () => new Response(python("-playoffline")));
  const game = playing({}, "desktop-amd", internet);
  game.steam.addTool("GE-Proton10-25");
  const plan = await game.plan("--problem", "does not start");
  expect(plan.findings[0].evidence).toContain("It starts the game with -playoffline.");
  expect(firstFix(plan)).toBe("set_launch_options -playoffline");
  expect(firstFix(plan, 2)).toBe("install_tool GE-Proton\nset_proton GE-Proton");

  put(join(game.steam.toolsFolder, `GE-Proton10-25/protonfixes/gamefixes-steam/${GAME.id}.py`), python("-shipped"));
  const shipped = await game.plan("--problem", "does not start");
  expect([firstFix(shipped), firstFix(shipped, 2)]).toEqual(["set_launch_options -shipped", "set_proton GE-Proton"]);
  expect(shipped.sources.map(({ name }) => name)).not.toContain("protonfixes");
});

test("a Lutris game on plain Wine is asked for Lutris's log, once", async () => {
  const { home } = lutrisHome({ games: [{ slug: "example", name: GAME.name }] });
  const plan = async (...args) =>
    (await funfa([GAME.name, "--problem", "crashes", "--json", "--offline", "--dry-run", ...args], { home })).json;
  expect(firstFix(await plan())).toMatch(/^manual .*Output debugging info.*Show logs.*--log ~\/game.log$/);
  expect(idsOf(await plan("--log", put(join(home, "game.log"), "Started initial process 7\n")))).not.toContain(
    "no-evidence",
  );
});

test("only a step that lacked a yes points to --bypass-confirms", async () => {
  const game = playing();
  const run = () => funfa([GAME.id, "--problem", "does not start", "--offline"], game.where);
  const unasked = (await run()).stdout;
  expect(unasked).toContain("add --bypass-confirms");
  expect(unasked).not.toContain("For you to do");
  put(join(game.steam.places.config, "config.jsonc"), JSON.stringify({ permission: { set_launch_options: "deny" } }));
  const denied = (await run()).stdout;
  expect(denied).toContain("Denied by the rule");
  expect(denied).not.toContain("--bypass-confirms");
});
