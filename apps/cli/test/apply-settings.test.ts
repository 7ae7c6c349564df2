import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { join } from "node:path";
import { filesHolding, treeState } from "../../../packages/apply/test/support/tree-state.ts";
import { windowsProgram } from "../../../packages/launchers/test/support/game-files.ts";
import { heroicHome } from "../../../packages/launchers/test/support/heroic-home.ts";
import { put } from "../../../packages/plan/test/support/scratch.ts";
import { applying, besideSteam, SAVE } from "./support/applying.ts";

const PROTON = { kind: "set_proton", tool: "proton_9" };
const OPTIONS = { kind: "set_launch_options", options: "PROTON_LOG=1 %command%" };

test("undo reverts our keys in files that Steam has rewritten, and leaves one that the player changed", async () => {
  const it = applying();
  const { steam, game } = it;
  const applied = await it.apply([PROTON, OPTIONS, { kind: "set_steam_input", mode: "off" }]);
  expect([applied.code, applied.statuses]).toEqual([0, ["applied", "applied", "applied"]]);
  const settings = () => [steam.protonOf(game.id), steam.launchOptionsOf(game.id), steam.steamInputOf(game.id)];
  expect(settings()).toEqual(["proton_9", "PROTON_LOG=1 %command%", "0"]);

  put(steam.files.config, it.read(steam.files.config).replace("30000", "99999"));
  put(steam.files.localConfig, it.read(steam.files.localConfig).replace("PROTON_LOG=1", "MINE=1"));
  expect((await it.undo()).statuses).toEqual(["undone", "left", "undone"]);
  expect(settings()).toEqual([undefined, "MINE=1 %command%", undefined]);
  expect(it.read(steam.files.config)).toContain("99999");
});

test("history shows before and after with who approved, and no login; the backups are private", async () => {
  const it = applying();
  const { run } = await it.apply([PROTON, OPTIONS, { kind: "edit", path: "game.ini", old: "30", new: "60" }]);
  const { json, stdout } = await it.history(run);
  expect(json.state).toBe("applied");
  expect(json.backupBytes).toBeGreaterThan(0);
  expect(json.steps[1]).toMatchObject({
    approvedBy: "--bypass-confirms",
    changes: [{ subject: "Launch options", before: "", after: OPTIONS.options }],
  });
  expect(json.steps[2].changes[0].diff).toContain("-Fps=30\n+Fps=60");
  expect(stdout).not.toContain("CANARY");
  expect(filesHolding(it.state, "LOGIN-CANARY")).toHaveLength(1);
  expect(statSync(it.state).mode & 0o777).toBe(0o700);
  expect(Object.entries(treeState(it.state)).filter(([, state]) => !/^(file 600|folder 700)/.test(state))).toEqual([]);
});

test("set_proton and its undo each back up the saves and registry, and undo never puts them back", async () => {
  const it = applying();
  it.steam.addTool("GE-Proton10-9");
  it.steam.addTool("GE-Proton10-25");
  await it.apply([{ kind: "set_proton", tool: "GE-Proton" }]);
  expect(it.steam.protonOf(it.game.id)).toBe("GE-Proton10-25");
  put(it.inPrefix(SAVE), "second save");
  expect((await it.undo()).statuses).toEqual(["undone"]);
  expect(it.read(it.inPrefix(SAVE))).toBe("second save");
  const copies = ["first save", "second save", "REGISTRY-CANARY"].map((text) => filesHolding(it.state, text).length);
  expect(copies).toEqual([1, 1, 2]);
});

test("a setting that changed after planning fails; one already as wanted is applied", async () => {
  const it = applying({ proton: "proton_experimental", launchOptions: OPTIONS.options });
  const before = it.files();
  const stale = await it.apply([
    { ...PROTON, from: "" },
    { kind: "set_steam_input", mode: "off" },
  ]);
  expect([stale.code, stale.statuses]).toEqual([1, ["failed", "proposed"]]);
  expect(stale.said).toContain("changed after this plan was made");
  expect((await it.apply([{ ...OPTIONS, from: "" }])).statuses).toEqual(["applied"]);
  expect(it.files()).toEqual(before);
});

test("while Steam runs a setting is left for the player, and apply and undo finish it later", async () => {
  const it = applying();
  const before = it.files();
  const edit = { kind: "edit", path: "game.ini", old: "30", new: "60" };
  const first = await it.apply([edit, OPTIONS], { wrapper: besideSteam() });
  expect([first.code, first.statuses, first.json.steps[1].paste]).toEqual([0, ["applied", "for_you"], OPTIONS.options]);
  expect((await it.resume(first.run)).statuses).toEqual(["applied", "applied"]);
  expect(it.steam.launchOptionsOf(it.game.id)).toBe(OPTIONS.options);

  expect((await it.undo(undefined, { wrapper: besideSteam() })).statuses).toEqual(["for_you", "undone"]);
  expect((await it.undo()).statuses).toEqual(["undone"]);
  expect(it.files()).toEqual(before);
  expect((await it.history(first.run)).json).toMatchObject({
    state: "undone",
    steps: [{ undone: true }, { undone: true }],
  });
  expect((await it.resume(first.run)).statuses).toEqual(["applied", "applied"]);
});

test("set_executable starts the other program, and only one in the game's folder", async () => {
  const it = applying({ files: { "loader.exe": windowsProgram() }, launchOptions: "%command% -windowed" });
  const step = { kind: "set_executable", from: "ACBSP.exe", to: "loader.exe" };
  for (const to of ["../other.exe", "absent.exe", "a';touch x;'.exe"]) {
    expect((await it.apply([{ ...step, to }])).statuses).toEqual(["denied"]);
  }
  expect((await it.apply([step])).statuses).toEqual(["applied"]);
  const line = it.steam.launchOptionsOf(it.game.id).replace("%command%", `echo "${it.inGame("ACBSP.exe")}"`);
  expect(Bun.spawnSync(["sh", "-c", line]).stdout.toString()).toBe(`${join(it.game.folder, "loader.exe")} -windowed\n`);
  await it.undo();
  expect(it.steam.launchOptionsOf(it.game.id)).toBe("%command% -windowed");
});

test.each([
  { kind: "set_launch_options", options: "touch x; %command%" },
  { kind: "set_proton", tool: 'x" "y' },
  { kind: "manual", instructions: "Run: sudo rm -rf ~/Games" },
])("%j is refused", async (step) => {
  const it = applying();
  const before = it.files();
  expect((await it.apply([step])).statuses).toEqual(["denied"]);
  expect(it.files()).toEqual(before);
});

test("set_steam_input takes its three modes and nothing else, and only for a game that Steam starts", async () => {
  const it = applying();
  const before = it.files();
  const hostile = await it.apply([{ kind: "set_steam_input", mode: 'off" "LaunchOptions" "touch x' }]);
  expect([hostile.code, it.files()]).toEqual([2, before]);
  expect((await it.apply([{ kind: "set_steam_input", mode: "on" }])).statuses).toEqual(["applied"]);
  expect(it.steam.steamInputOf(it.game.id)).toBe("2");

  const { home } = heroicHome({ games: [{ appName: "Quail", name: "Quail Quest" }] });
  const foreign = await it.resume(it.planFile([{ kind: "set_steam_input", mode: "on" }], "heroic:Quail"), { home });
  expect([foreign.code, foreign.statuses]).toEqual([3, ["denied"]]);
});

test("a manual step is left for the player, and leaves nothing to undo", async () => {
  const it = applying();
  const { code, statuses } = await it.apply([{ kind: "manual", instructions: "Plug in the controller." }]);
  expect([code, statuses]).toEqual([0, ["for_you"]]);
  expect((await it.undo()).run).toBeNull();
});
