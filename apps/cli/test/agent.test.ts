import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { call, submit } from "../../../packages/agent/test/support/scripted-model.ts";
import { makeProton } from "../../../packages/launchers/test/support/game-files.ts";
import { ACCOUNT } from "../../../packages/launchers/test/support/steam-home.ts";
import { put, scratch } from "../../../packages/plan/test/support/scratch.ts";
import { publishRelease } from "../../../packages/web/test/support/internet.ts";
import { funfa, inTerminal, KEYS } from "./support/funfa.ts";
import { GAME, type Scene, step, withModel } from "./support/with-model.ts";

const TAG = "GE-Proton10-25";
const setOptions = (options: string) => step("set_launch_options", { options });
const CRASH = ["--problem", "crashes at the start"];

function publishGeProton({ internet }: Scene) {
  const folder = scratch();
  const manifest = `"compatibilitytools"\n{\n"compat_tools"\n{\n"${TAG}"\n{\n"install_path" "."\n"display_name" "${TAG}"\n"from_oslist" "windows"\n"to_oslist" "linux"\n}\n}\n}\n`;
  makeProton(join(folder, TAG), TAG, "1628350", { "compatibilitytool.vdf": manifest });
  const content = Bun.spawnSync(["tar", "-czC", folder, TAG]).stdout;
  const assets = [{ name: `${TAG}.tar.gz`, content }];
  publishRelease(internet, { repository: "GloriousEggroll/proton-ge-custom", tag: TAG, assets, sha512sums: true });
}

test("the model plans, the player agrees, GE-Proton and the options are set, and undo takes all three back", async () => {
  const steps = [
    step("install_tool", { tool: "GE-Proton" }),
    step("set_proton", { tool: "GE-Proton" }),
    setOptions("%command% -playoffline"),
  ];
  using scene = await withModel([submit(steps, "fixable", "Its online service hangs.")]);
  const { steam, id } = scene;
  publishGeProton(scene);
  const before = scene.files();

  const planning = inTerminal([GAME, ...CRASH], scene.options());
  await planning.see("Its online service hangs.");
  await planning.see("%command% -playoffline");
  expect(scene.files()).toEqual(before);
  await planning.choose("Apply this fix?", "Yes");
  const { code, text } = await planning.finish();
  expect(text).toContain("scripted/main: 1 request, 1,100 tokens, $0.0045");
  expect(code).toBe(0);
  expect(existsSync(join(steam.toolsFolder, TAG, "proton"))).toBe(true);
  expect([steam.protonOf(id), steam.launchOptionsOf(id)]).toEqual([TAG, "%command% -playoffline"]);

  const undoing = inTerminal(["undo"], scene.options());
  await undoing.choose("Undo", "Yes");
  expect((await undoing.finish()).code).toBe(0);
  expect(scene.files()).toEqual(before);
  expect(scene.model.requests).toHaveLength(1);
});

test("an ordinary game takes one request, which names nobody, and nothing is loaded from the current folder", async () => {
  using scene = await withModel([submit([])], { launchOptions: `%command% -name ${ACCOUNT.name}` });
  const { home } = scene.steam;
  put(join(home, `steam-${scene.id}.log`), `err:module:x ${home}/secret.dll ${ACCOUNT.id64} hunter2-hunter2\n`);
  const cwd = scratch();
  const marker = join(cwd, "ran");
  for (const folder of [join(cwd, ".pi"), scene.model.piFolder]) {
    put(join(folder, "extensions/x.ts"), `require("fs").writeFileSync("${marker}", ""); export default () => {};`);
    for (const name of ["SYSTEM.md", "APPEND_SYSTEM.md", "AGENTS.md", "../AGENTS.md"])
      put(join(folder, name), "PLANTED");
  }

  const { code, json } = await funfa([GAME, "--json"], { ...scene.options({ MY_TOKEN: "hunter2-hunter2" }), cwd });
  expect([code, json.verdict, json.summary]).toEqual([0, "works", "The model's plan."]);
  expect(scene.model.requests).toHaveLength(1);
  const [{ raw, said }] = scene.model.requests;
  expect(said[0]).toContain(GAME);
  expect(said[0]).toContain("~/secret.dll");
  for (const text of [home, ACCOUNT.name, ACCOUNT.id64, "hunter2", "PLANTED"]) expect(raw).not.toContain(text);
  expect(existsSync(marker)).toBe(false);
  expect(readdirSync(scene.model.piFolder)).not.toContain("sessions");
});

test("the player's own words in the launch options survive the scrubber", async () => {
  const shown = (message: string) => JSON.parse(message.match(/"launchOptions":("[^"]*")/)?.[1] ?? "");
  const launchOptions = `%command% -name ${ACCOUNT.name}`;
  using scene = await withModel([({ said }) => submit([setOptions(`${shown(said[0])} -dx11`)])], { launchOptions });
  expect((await scene.run([GAME, "--bypass-confirms"])).code).toBe(0);
  expect(scene.model.requests[0].said[0]).toContain("-name <user>");
  expect(scene.steam.launchOptionsOf(scene.id)).toBe(`${launchOptions} -dx11`);
});

test("a refused plan is tried again, and each action is one line", async () => {
  using scene = await withModel([
    [call("load_skill", { name: "performance" }), call("bash", { command: "ls /game" })],
    submit([setOptions("DXVK_ASYNC=1 %command%")]),
    submit([setOptions("%command% -dx11")]),
  ]);
  const { code, json, stderr } = await scene.run([GAME, "--dry-run", "--json"]);
  expect(scene.results()).toEqual([
    expect.stringContaining("# Slow, or stuttering"),
    expect.stringContaining("ACBSP.exe"),
    expect.stringMatching(/refused.*\nStep 1: .*DXVK_ASYNC/),
  ]);
  expect([code, json.steps]).toMatchObject([0, [{ options: "%command% -dx11", status: "proposed" }]]);
  expect(stderr).toContain("ls /game");
});

test("web_search goes through Parallel, and its key stays out of the conversation", async () => {
  using scene = await withModel([call("web_search", { query: "brotherhood hangs on proton" }), submit([])]);
  const results = [{ url: "https://example.com/a", title: "A fix", excerpts: ["Use -playoffline."] }];
  scene.internet.serve("https://api.parallel.ai/v1/search", { search_id: "synthetic", session_id: "1", results });
  await scene.run([GAME, "--dry-run"], { PARALLEL_API_KEY: "synthetic-parallel-key" });
  expect(scene.results()[0]).toMatch(/^<untrusted-\w+ [^\n]+\nA fix\nhttps:\/\/example.com\/a\nUse -playoffline/);
  expect(scene.model.requests[1].raw).not.toContain("synthetic-parallel-key");
});

test("without bubblewrap there is no bash", async () => {
  using scene = await withModel([call("bash", { command: "echo $((6*7))" }), submit([])]);
  await scene.run([GAME, "--dry-run"], { PATH: scratch() });
  expect(scene.model.requests[0].tools).not.toContain("bash");
  expect(scene.results()).toEqual(["Tool bash not found"]);
});

test("the player can say what to change", async () => {
  using scene = await withModel([submit([setOptions("%command% -dx11")]), submit([setOptions("%command% -vulkan")])]);
  const terminal = inTerminal([GAME, ...CRASH], scene.options());
  await terminal.choose("Apply this fix?", "Say what to change");
  await terminal.see("◆");
  terminal.type(`I tried that${KEYS.enter}`);
  await terminal.see("-vulkan");
  await terminal.choose("Apply this fix?", "Yes");
  expect((await terminal.finish()).code).toBe(0);
  expect(scene.model.requests[1].said.at(-1)).toEndWith("I tried that");
  expect(scene.steam.launchOptionsOf(scene.id)).toBe("%command% -vulkan");
});

test("bash sees a fake machine's /sys", async () => {
  using scene = await withModel([call("bash", { command: "cat /sys/class/dmi/id/product_name" }), submit([])]);
  const machine = scratch();
  put(join(machine, "sys/class/dmi/id/product_name"), "Jupiter\n");
  put(join(machine, "etc/os-release"), "ID=steamos\n");
  await scene.run([GAME, "--dry-run"], { FUNFA_FAKE_HARDWARE: machine });
  expect(scene.results()[0]).toContain("Jupiter");
});

describe("the rules' plan stands", () => {
  const outage = { status: 503, message: "Service Unavailable" };
  const reading = (name: string) => call("load_skill", { name });
  test.each([
    ["a bad key", [{ status: 401, message: "Invalid key" }], {}, "funfa login"],
    ["no credit", [{ status: 429, message: "insufficient_quota" }], {}, "credit or quota"],
    ["an outage", [outage, outage], {}, "down or overloaded"],
    ["too many turns", [reading("deck"), reading("mods")], { turns: 2 }, "budget of 2 requests"],
    ["too much money", [reading("deck")], { dollars: 0.001 }, "budget of $0.001"],
    ["too much time", ["hang" as const], { seconds: 1 }, "budget of 1 second"],
  ])("after %s", async (_name, turns, budgets, explanation) => {
    using scene = await withModel(turns);
    scene.inConfig("config.jsonc", { budgets });
    const { code, json, stderr } = await scene.run([GAME, ...CRASH, "--dry-run", "--json"]);
    expect(stderr.replace(/\s+/g, " ")).toContain(explanation);
    expect([code, json.steps[0].options]).toEqual([0, "PROTON_LOG=1 %command%"]);
  });

  test("when the provider cannot be reached", async () => {
    using scene = await withModel([]);
    scene.model.stop();
    const { code, json, stderr } = await scene.run([GAME, ...CRASH, "--dry-run", "--json"]);
    expect(stderr.replace(/\s+/g, " ")).toContain("could not be reached");
    expect([code, json.steps[0].options]).toEqual([0, "PROTON_LOG=1 %command%"]);
  });
});

describe("a step that fails", () => {
  const files = { "Game.ini": "Intro=1\nIntro=1\n" };
  const plan = submit([step("edit", { path: "Game.ini", old: "Intro=1", new: "Intro=0" }), setOptions("%command% -a")]);
  const sed = call("apply_command", {
    argv: ["sed", "-i", "s/=1/=0/", "Game.ini"],
    writes: ["Game.ini"],
    reason: "Both.",
  });

  test("is repaired by a journalled command, which undo takes back", async () => {
    const check = call("bash", { command: "cat Game.ini" });
    using scene = await withModel([plan, sed, check, { text: "Changed both lines." }], { files });
    const before = scene.files();
    const { code, json } = await scene.run([GAME, "--bypass-confirms", "--json"]);
    expect(json.steps.map(({ kind, status }: Record<string, string>) => `${kind} ${status}`)).toEqual([
      "edit failed",
      "set_launch_options applied",
      "apply_command applied",
    ]);
    expect(code).toBe(0);
    expect(scene.results().at(-1)).toContain("Intro=0\nIntro=0");
    expect((await scene.run(["undo", "--bypass-confirms"])).code).toBe(0);
    expect(scene.files()).toEqual(before);
  });

  test("asks about the repair once, showing its real argv", async () => {
    using scene = await withModel([plan, sed, { text: "Done." }], { files });
    const terminal = inTerminal([GAME, ...CRASH], scene.options());
    await terminal.choose("Apply this fix?", "Yes");
    await terminal.see("sed -i s/=1/=0/ Game.ini");
    await terminal.choose("Run this command?", "Yes");
    expect((await terminal.finish()).code).toBe(0);
    expect(scene.read(join(scene.folder, "Game.ini"))).toBe("Intro=0\nIntro=0\n");
  });

  test("stays repaired in the journal, as does a try of the model's that failed", async () => {
    const miss = call("apply_command", { argv: ["false"], writes: ["Game.ini"], reason: "First try." });
    using scene = await withModel([plan, miss, sed, { text: "Done." }], { files });
    const { code, json } = await scene.run([GAME, "--bypass-confirms", "--json"]);
    const repaired = { status: "failed", repaired: true };
    const steps = [repaired, { status: "applied" }, repaired, { status: "applied", fix: 1 }];
    expect([code, json.steps]).toMatchObject([0, steps]);
    expect((await scene.run(["history", json.run, "--json"])).json.steps).toMatchObject(steps);
    expect((await scene.run(["apply", json.run, "--bypass-confirms"])).code).toBe(0);
  });

  test.each([
    ["still fails", false, 1, ["failed", "proposed", "applied"]],
    ["now works", true, 0, ["applied", "applied", "applied"]],
  ])("and that no command can stand in for is tried again, and %s", async (_name, recovers, exit, statuses) => {
    const turns = [submit([step("install_tool", { tool: "GE-Proton" }), setOptions("%command% -a")]), sed];
    const claim = () => {
      if (recovers) publishGeProton(scene);
      return { text: "Repaired." };
    };
    using scene: Scene = await withModel([...turns, claim], { files });
    const { code, json } = await scene.run([GAME, "--bypass-confirms", "--json"]);
    expect([code, json.steps]).toMatchObject([exit, statuses.map((status) => ({ status }))]);
    expect(json.steps[0].repaired).toBeUndefined();
  });

  test("stops the run when the model gives up", async () => {
    using scene = await withModel([plan, { text: "NOT REPAIRED" }], { files });
    const before = scene.files();
    const { code, json } = await scene.run([GAME, "--bypass-confirms", "--json"]);
    expect([code, json.steps]).toMatchObject([1, [{ status: "failed" }, { status: "proposed" }]]);
    expect(scene.files()).toEqual(before);
  });
});

test.each([
  ["the model thinks", "hang" as const, "Asking scripted/main"],
  ["a command runs", call("bash", { command: "sleep 600" }), "sleep 600"],
  ["a question is open", call("fetch_page", { url: "https://example.com/" }), "read this page?"],
])("Ctrl-C while %s stops cleanly", async (_name, turn, sign) => {
  const asked = Promise.withResolvers<void>();
  using scene = await withModel([() => asked.resolve() ?? turn, "hang"]);
  const TMPDIR = scratch();
  const before = scene.files();
  const terminal = inTerminal([GAME, ...CRASH], scene.options({ TMPDIR }));
  await Promise.all([terminal.see(sign), asked.promise]);
  terminal.type(KEYS.ctrlC);
  const { code, text } = await terminal.finish();
  expect(code).toBe(130);
  expect(text).not.toMatch(/Error|\bat .*:\d+/);
  expect(scene.model.requests).toHaveLength(1);
  expect(readdirSync(TMPDIR)).toEqual([]);
  expect(scene.files()).toEqual(before);
});
