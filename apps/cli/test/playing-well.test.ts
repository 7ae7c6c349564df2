import { expect, test } from "bun:test";
import { existsSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { submit } from "../../../packages/agent/test/support/scripted-model.ts";
import { put } from "../../../packages/plan/test/support/scratch.ts";
import { peFile } from "../../../packages/probe/test/support/pe-file.ts";
import { startInternet } from "../../../packages/web/test/support/internet.ts";
import { ADDRESSES, deckReport, serveGame } from "../../../packages/web/test/support/services.ts";
import { SAVE } from "./support/applying.ts";
import { firstFix, GAME, idsOf, playing } from "./support/diagnosing.ts";
import { step, withModel } from "./support/with-model.ts";

const read = (...path: string[]) => readFileSync(join(...path), "utf8");

/** From a symptom to the applied fix, which `check` looks at, and back to the very same bytes. */
async function fixAndUndo(game, problem: string, check) {
  const before = game.files();
  const plan = await game.fix("--problem", problem);
  const applied = plan.steps.filter(({ fix, kind }) => fix === 1 && kind !== "manual");
  expect(applied.map(({ status, detail }) => (detail && status !== "applied" ? detail : status))).toEqual(
    applied.map(() => "applied"),
  );
  expect(game.files()).not.toEqual(before);
  await check(plan);
  await game.undo();
  expect(game.files()).toEqual(before);
}

test("frame rate and battery on a Deck: the reported settings and arguments", async () => {
  const internet = await startInternet();
  serveGame(internet, GAME);
  const report = deckReport(152, {
    "App ID": GAME.id,
    Device: "Valve Steam Deck LCD (64GB)",
    "Frame Limit": "40",
    "TDP Limit": "13",
    "Custom Launch Options": "--launcher-skip",
    "Game Display Settings": "- **Crowd density:** Low",
  });
  internet.serve(ADDRESSES.deckSettings, { items: [report] });
  const game = playing({}, "steam-deck", internet);
  await fixAndUndo(game, "low frame rate, and the battery drains", (plan) => {
    expect(game.options()).toBe("--launcher-skip");
    expect(firstFix(plan)).toContain("Frame Limit to 40 and TDP Limit to 13 W");
    expect(plan.findings[0]).toMatchObject({
      id: "handheld-settings",
      evidence: expect.arrayContaining(["Crowd density: Low"]),
    });
  }).finally(internet.stop);
});

test("a controller that is not seen: Steam Input off, then an older Proton", async () => {
  const game = playing();
  await fixAndUndo(game, "controller is not detected", async () => {
    expect(game.steam.steamInputOf(GAME.id)).toBe("0");
    await fixAndUndo(game, "controller is still not detected", () => {
      expect(game.steam.protonOf(GAME.id)).toBe("proton_9");
      expect(game.steam.steamInputOf(GAME.id)).toBe("0");
    });
  });
});

test.each([
  ["my SKSE mods do not load", "skse64_loader.exe"],
  ["skip the launcher", "SkyrimSE.exe"],
])("%s: start %s in place of the launcher", async (problem, program) => {
  const game = playing({
    exe: "SkyrimSELauncher.exe",
    files: { "skse64_loader.exe": peFile({}), "SkyrimSE.exe": peFile({}) },
  });
  await fixAndUndo(game, problem, () => {
    const launch = game.options().replace("%command%", "echo /games/SkyrimSELauncher.exe");
    expect(Bun.spawnSync(["sh", "-c", launch]).stdout.toString()).toBe(`/games/${program}\n`);
  });
});

test("an ultrawide mod: rename its DLL to dinput8 and override that", async () => {
  const game = playing({ files: { "Game.exe": peFile({ imports: ["dinput8.dll"] }), "xinput1_3.dll": peFile({}) } });
  await fixAndUndo(game, "the ultrawide mod does nothing", (plan) => {
    expect(["dinput8.dll", "xinput1_3.dll"].map((name) => existsSync(join(game.folder, name)))).toEqual([true, false]);
    expect(game.options()).toBe('WINEDLLOVERRIDES="dinput8=n,b" %command%');
    expect(plan.steps.at(-1).why).toContain("xinput can cost you the controller");
  });
});

test("mods on a native build: force Proton, which needs a person and names its cost", async () => {
  const game = playing({ native: true, launchOptions: 'WINEDLLOVERRIDES="DWrite=n,b" %command%' });
  expect((await game.fix("--problem", "mods do not load")).steps[0].status).toBe("denied");
  game.allow("set_proton");
  await fixAndUndo(game, "mods do not load", (plan) => {
    expect(game.steam.protonOf(GAME.id)).toBe("proton_10");
    expect(plan.steps[0].why).toMatch(/downloaded again \(1\.9 GB\).*saves/);
  });
});

test("freezes: a line in Engine.ini, by the model", async () => {
  const ini = "drive_c/users/steamuser/AppData/Local/Game/Saved/Config/Windows/Engine.ini";
  const line = { section: "SystemSettings", key: "r.OneFrameThreadLag", value: "0" };
  const setIni = { kind: "set_ini", title: "Stop the freezes", path: `/prefix/${ini}`, ...line };
  using scene = await withModel([submit([setIni])], { prefix: { [ini]: "[Core.System]\r\nPaths=Content\r\n" } });
  const run = async (...args: string[]) =>
    (await scene.run([...args, "--bypass-confirms", "--json", "--offline"])).json;
  const game = { files: scene.files, fix: (...args) => run(scene.id, ...args), undo: () => run("undo") };
  await fixAndUndo(game, "freezes every few minutes", () => {
    expect(scene.model.requests[0].raw).toContain("Engine.ini");
    expect(read(scene.prefix, ini)).toMatch(/Paths=Content\r\n\s*\[SystemSettings\]\r\nr.OneFrameThreadLag=0/);
  });
});

test("an old game's version check: the Windows version in the registry", async () => {
  const game = playing({ bits: 32 });
  await fixAndUndo(game, "it says that this game requires Windows XP", () => {
    expect(read(game.prefix, "user.reg")).toContain('"Version"="winxp"');
  });
});

test("crackling sound: a larger buffer, then a larger quantum with its reset", async () => {
  const game = playing({ launchOptions: "mangohud %command%" });
  await fixAndUndo(game, "crackling sound", (plan) => {
    expect(game.options()).toBe("PULSE_LATENCY_MSEC=60 mangohud %command%");
    expect(firstFix(plan, 2)).toMatch(/clock.force-quantum 2048.*clock.force-quantum 0/);
  });
});

test("HDR: GE-Proton with Wayland on a desktop, and never in Gaming Mode", async () => {
  const game = playing();
  game.steam.addTool("GE-Proton10-25");
  await fixAndUndo(game, "no HDR", (plan) => {
    expect(game.steam.protonOf(GAME.id)).toBe("GE-Proton10-25");
    expect(game.options()).toBe("PROTON_ENABLE_WAYLAND=1 PROTON_ENABLE_HDR=1 %command%");
    expect(plan.steps[1].why).toContain("Steam Input");
  });
  expect(firstFix(await playing({}, "steam-deck-oled").plan("--problem", "no HDR"))).toMatch(/^manual .*Enable HDR/);
});

test("graphics settings hidden on a handheld: SteamDeck=0", async () => {
  const game = playing({}, "steam-deck");
  await fixAndUndo(game, "the graphics settings are hidden", () => {
    expect(game.options()).toBe("SteamDeck=0 %command%");
  });
});

test("a save that the cloud rolled back: the real one is in a second prefix", async () => {
  const game = playing({ prefix: { [SAVE]: "rolled back" } });
  const other = game.steam.addPrefix(GAME.id, { library: game.steam.addLibrary(), files: { [SAVE]: "the real save" } });
  const then = new Date("2026-03-04T12:00Z");
  for (const path of [SAVE, "../pfx.lock"]) utimesSync(join(other, path), then, then);
  game.allow("copy_saves");
  await fixAndUndo(game, "the cloud rolled my save back", (plan) => {
    expect(plan.findings[0].evidence).toContain(`${other}: newest save 2026-03-04`);
    expect(read(game.prefix, SAVE)).toBe("the real save");
  });
});

test("Denuvo: each change of Proton is counted, and no third is proposed in a day", async () => {
  const game = playing({ files: { "Game.exe": peFile({ sections: [".xtext", ".xcode"] }) } });
  const crash = "wine: Unhandled page fault on read access to 00000000";
  game.launch(crash);
  expect((await game.fix()).steps[0]).toMatchObject({ kind: "set_proton", why: expect.stringContaining("Denuvo") });
  await game.undo();
  game.launch(crash);
  const plan = await game.plan();
  expect(plan.steps.filter(({ kind }) => kind === "set_proton")).toEqual([]);
  expect(plan.findings[idsOf(plan).indexOf("denuvo")].message).toContain("until tomorrow");
});

test("a change of Proton names its cost once, in the model's plan and in a plan file", async () => {
  const steps = [step("set_proton", { tool: "proton_10" })];
  using scene = await withModel([submit(steps)], { files: { "Game.exe": peFile({ sections: [".xtext", ".xcode"] }) } });
  const plan = async (...args) => (await scene.run([...args, "--dry-run", "--json", "--offline"])).json;
  const apply = (saved) => plan("apply", put(join(scene.steam.home, "plan.json"), JSON.stringify(saved)));
  const advised = await plan(scene.id);
  for (const each of [advised, await apply(advised), await apply({ ...advised, steps })])
    expect(each.steps[0]).toMatchObject({
      status: "proposed",
      why: "This uses one of Denuvo's five activations a day.",
    });
});

test("a variable that the model wanted and funfa does not know becomes a marked hint", async () => {
  const options = (text) => submit([step("set_launch_options", { options: text })]);
  using scene = await withModel([options("GAME_FAST=1 GAME_HOOK=/tmp/x %command% -w"), options("%command% -w")]);
  const { json } = await scene.run([scene.id, "--dry-run", "--json", "--offline"]);
  expect(firstFix(json)).toBe("set_launch_options %command% -w");
  expect(json.findings.at(-1)).toMatchObject({
    severity: "hint",
    message: expect.stringMatching(/^Unchecked: /),
    evidence: ["GAME_FAST=1", "GAME_HOOK"],
  });
});
