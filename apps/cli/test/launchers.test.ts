import { expect, test } from "bun:test";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { heroicHome } from "../../../packages/launchers/test/support/heroic-home.ts";
import { lutrisHome } from "../../../packages/launchers/test/support/lutris-home.ts";
import {
  CHROMIUM,
  isolated,
  runningSteam,
  steamDebugger,
  until,
} from "../../../packages/launchers/test/support/running.ts";
import { BROTHERHOOD, steamHome } from "../../../packages/launchers/test/support/steam-home.ts";
import { put, scratch } from "../../../packages/plan/test/support/scratch.ts";
import { funfa, inTerminal, isolation } from "./support/funfa.ts";

const UNATTENDED = ["--bypass-confirms", "--offline", "--json"];
const OPTIONS = { kind: "set_launch_options", title: "Log", options: "PROTON_LOG=1 %command% -windowed" };
const proton = (tool) => ({ kind: "set_proton", title: "Proton", tool });
const planFile = (id, ...steps) =>
  put(join(scratch(), "plan.json"), JSON.stringify({ version: 1, game: { id }, steps }));
const statuses = ({ json }) => json.steps.map(({ status }) => status);

test("list shows every launcher's games, and names what it could not read", async () => {
  const steam = steamHome({ games: [{ ...BROTHERHOOD, proton: "proton_9" }] });
  const library = steam.addLibrary();
  steam.addGame({ id: "620", name: "Portal 2", library });
  steam.addShortcut({ name: "Battle.net" });
  rmSync(library, { recursive: true });
  const { home } = steam;
  steamHome({ home, packaging: "flatpak", games: [{ id: "400", name: "Portal" }] });
  heroicHome({ home, games: [{ appName: "Salt", name: "Celeste" }] });
  lutrisHome({ home, flatpak: true, games: [{ slug: "diablo-ii", name: "Diablo II" }] });
  const broken = put(join(steam.root, "steamapps/appmanifest_9.acf"), '"AppState" {');
  const { code, json, stderr } = await funfa(["list", "--json"], { home });
  expect(code).toBe(0);
  expect(json.games.map(({ name }) => name).sort()).toEqual([
    BROTHERHOOD.name,
    "Battle.net",
    "Celeste",
    "Diablo II",
    "Portal",
    "Portal 2",
  ]);
  for (const named of [library, broken]) expect(stderr.replace(/\s+/g, "")).toContain(named.replaceAll(" ", ""));
  expect((await funfa(["list", "ac", "brotherhod", "--json"], { home })).json.games).toMatchObject([
    { proton: "proton_9" },
  ]);
});

test("a game owned in two places is a question", async () => {
  const { home } = steamHome({ games: [{ id: "504230", name: "Celeste" }] });
  heroicHome({ home, games: [{ appName: "Salt", name: "Celeste™" }] });
  const { code, json } = await funfa(["celeste", "--offline", "--no-agent", "--json"], { home });
  expect([code, json.error.candidates.map(({ id }) => id)]).toEqual([2, ["504230", "heroic:Salt"]]);
});

test.each([
  ["Heroic", () => heroicHome({ games: [{ appName: "Salt", name: "Celeste" }] })],
  ["Lutris", () => lutrisHome({ games: [{ slug: "celeste", name: "Celeste" }] })],
])("a %s game takes Proton and launch options, and undo restores its file", async (_, make) => {
  const { home, games, addTool } = make();
  addTool("GE-Proton10-25");
  const before = readFileSync(games[0].settingsFile, "utf8");
  const applied = await funfa(["apply", planFile(games[0].id, proton("GE-Proton"), OPTIONS), ...UNATTENDED], { home });
  expect(statuses(applied)).toEqual(["applied", "applied"]);
  const listed = await funfa(["list", "--json"], { home });
  expect(listed.json.games).toMatchObject([{ proton: "GE-Proton10-25", launchOptions: OPTIONS.options }]);
  expect((await funfa(["undo", ...UNATTENDED], { home })).code).toBe(0);
  expect(readFileSync(games[0].settingsFile, "utf8")).toBe(before);
});

isolated(import.meta.path, "at a terminal, Steam is restarted once the player agrees; unattended, never", async () => {
  const steam = steamHome({ games: [BROTHERHOOD] });
  const running = runningSteam();
  const options = {
    home: steam.home,
    env: { PATH: running.PATH, ANTHROPIC_API_KEY: "sk-KEY-CANARY-0123" },
    wrapper: [],
  };
  const plan = planFile(BROTHERHOOD.id, OPTIONS);
  expect([statuses(await funfa(["apply", plan, ...UNATTENDED], options)), running.calls()]).toEqual([["for_you"], []]);
  const terminal = inTerminal(["apply", plan, "--offline"], options);
  await terminal.choose("Apply this fix?", "Yes");
  await terminal.see("would overwrite the change");
  await terminal.choose("Restart Steam", "Yes");
  expect((await terminal.finish()).code).toBe(0);
  await until(() => running.calls().length === 2);
  expect([running.calls(), steam.launchOptionsOf(BROTHERHOOD.id)]).toEqual([
    ["steam -shutdown", "steam"],
    OPTIONS.options,
  ]);
  expect(running.environment()).not.toContain("KEY-CANARY");
});

isolated(
  import.meta.path,
  "through Steam's debugger a plan is applied and undone, past a proxy",
  async () => {
    const steam = steamHome({ games: [BROTHERHOOD] });
    runningSteam();
    const client = await steamDebugger();
    const proxies = ["HTTP_PROXY", "http_proxy", "ALL_PROXY"].map((name) => [name, "http://127.0.0.1:1"]);
    const options = { home: steam.home, env: { ...Object.fromEntries(proxies), NO_PROXY: "" }, wrapper: isolation([]) };
    const input = { kind: "set_steam_input", title: "Input", mode: "off" };
    const applied = await funfa(
      ["apply", planFile(BROTHERHOOD.id, proton("proton_9"), OPTIONS, input), ...UNATTENDED],
      options,
    );
    expect(statuses(applied)).toEqual(["applied", "applied", "applied"]);
    await until(() => client.apps[BROTHERHOOD.id]?.eEnableThirdPartyControllerConfiguration === 0);
    expect(client.apps[BROTHERHOOD.id]).toMatchObject({
      strCompatToolName: "proton_9",
      strLaunchOptions: OPTIONS.options,
    });
    expect((await funfa(["undo", ...UNATTENDED], options)).code).toBe(0);
    await until(() => client.apps[BROTHERHOOD.id].nCompatToolPriority === 75);
    expect(client.apps[BROTHERHOOD.id]).toMatchObject({
      strLaunchOptions: "",
      eEnableThirdPartyControllerConfiguration: 1,
    });
  },
  !CHROMIUM,
);
