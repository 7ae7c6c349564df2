import { describe, expect, test } from "bun:test";
import { chmodSync, existsSync, statSync } from "node:fs";
import { submit } from "../../../packages/agent/test/support/scripted-model.ts";
import { archive } from "../../../packages/apply/test/support/archives.ts";
import { windowsProgram } from "../../../packages/launchers/test/support/game-files.ts";
import { applying, command } from "./support/applying.ts";
import { installing } from "./support/installing.ts";
import { GAME, step, withModel } from "./support/with-model.ts";

const create = (path, text) => ({ kind: "edit", path, old: "", new: text });
const edit = (path, old, fresh) => ({ kind: "edit", path, old, new: fresh });
const setIni = (path, key, value) => ({ kind: "set_ini", path, section: "General", key, value });

describe("a settings file that starts programs", () => {
  const files = {
    "MangoHud.conf": "fps_limit=30\nexec=date\nxec=id\n",
    "doorstop_config.ini": Buffer.from("\ufeff[General]\r\nenabled=false\r\n", "utf16le"),
    "notes.txt": "exec=id\n",
    "index.html": "<p>game</p>",
    "Game.exe.config": "<configuration><runtime></runtime></configuration>",
  };

  test.each([
    create("bin/MangoHud.conf", "legacy_layout=0\n exec = id\n"),
    edit("MangoHud.conf", "xec=id", "exec=id"),
    edit("MangoHud.conf", "date", "id"),
    command("cp notes.txt MangoHud.conf", "MangoHud.conf"),
    setIni("doorstop_config.ini", "target_assembly", "Z:\\tmp\\a.dll"),
    setIni("doorstop_config.ini", "debug_enabled", "true"),
    setIni("alsoft.ini", "file", "Z:\\tmp\\a.txt"),
    edit("Game.exe.config", "<runtime>", '<runtime><appDomainManagerAssembly value="a"/>'),
    create("override.cfg", '[autoload]\nA="*res://a.txt"\n'),
    edit("index.html", "<p>", "<script>1</script><p>"),
    create("package.json", "{}"),
    create("goggame-1.info", "{}"),
    create("resources/app.asar", "a"),
    create("Mods/a.zip", "a"),
    create(".funfa-20270101-000000-0000/backup/a.ini", "a"),
  ])("%j is denied", async (step) => {
    const it = applying({ files });
    const before = it.files();
    expect((await it.apply([step])).statuses).toEqual(["denied"]);
    expect(it.files()).toEqual(before);
  });

  test("can still have its other settings changed, and be moved aside", async () => {
    const steps = [
      edit("MangoHud.conf", "30", "60"),
      create("bin/MangoHud.conf", "fps_limit=40\nexec_name\n# exec=date\n"),
      setIni("doorstop_config.ini", "enabled", "true"),
      setIni("doorstop_config.ini", "target_assembly", "BepInEx\\core\\BepInEx.Preloader.dll"),
      setIni("alsoft.ini", "channels", "stereo"),
      edit("Game.exe.config", "<runtime>", '<runtime><gcServer enabled="true"/>'),
      create("override.cfg", "[display]\nwindow/size/mode=3\n"),
      command("cp index.html copy.html; mv index.html index.off", "index.html", "copy.html", "index.off"),
    ];
    expect((await applying({ files }).apply(steps)).statuses).toEqual(steps.map(() => "applied"));
  });
});

describe("the game's own bytes", () => {
  test("do not lend an executable bit to a file that can then be edited", async () => {
    const it = applying({ files: { "a.lua": "return 1\n", "start.v2": "#!/bin/sh\n" } });
    chmodSync(it.inGame("start.v2"), 0o755);
    await it.apply([command("cat a.lua > start.v2", "start.v2"), edit("start.v2", "return 1", "id")]);
    expect(statSync(it.inGame("start.v2")).mode & 0o111).toBe(0);
  });

  test("keep that bit in a copy of a program", async () => {
    const it = applying({ files: { "start.v2": "#!/bin/sh\n" } });
    chmodSync(it.inGame("start.v2"), 0o755);
    await it.apply([command("cp start.v2 start.old", "start.old")]);
    expect(statSync(it.inGame("start.old")).mode & 0o100).toBe(0o100);
  });

  test("may be a library that is named like an interpreter", async () => {
    const it = applying({ files: { "lua51.dll": "MZ lua" } });
    const step = command("mv lua51.dll original.dll", "lua51.dll", "original.dll");
    expect((await it.apply([step])).statuses).toEqual(["applied"]);
  });

  test.each(["unins000.exe", "python.exe"])("%s cannot take another program's name", async (name) => {
    const it = applying({ files: { [name]: Buffer.concat([windowsProgram(), Buffer.from(name)]) } });
    const steps = [
      command(`mv ${name} ${name}.off`, name, `${name}.off`),
      command(`cp ${name}.off Play.exe`, "Play.exe"),
    ];
    expect((await it.apply(steps)).statuses).toEqual(["applied", "denied"]);
    expect(existsSync(it.inGame("Play.exe"))).toBe(false);
  });
});

describe("a native game", () => {
  const files = { "start.sh": '#!/bin/sh\n. "$HERE/env.conf"\n./game --config game.ini\n', "env.conf": "A=1\n" };

  test.each([
    [edit("env.conf", "A=1", "id"), "denied"],
    [command("mv start.sh start.off", "start.sh", "start.off"), "denied"],
    [edit("game.ini", "30", "60"), "applied"],
  ])("whose start script reads a file as shell code: %j is %s", async (step, status) =>
    expect((await applying({ native: true, files }).apply([step])).statuses).toEqual([status]),
  );
});

test("the program that the launcher starts is code, whatever its name", async () => {
  const it = applying({ exe: "start.v2" });
  const { statuses } = await it.apply([command("rm start.v2", "start.v2"), create("start.v2", "id")]);
  expect(statuses).toEqual(["applied", "denied"]);
});

test("of a downloaded Proton, a command may unpack libraries and no programs", async () => {
  using it = await installing();
  const name = "GE-Proton10-1.tar.gz";
  it.publish("GE-Proton", "GE-Proton10-1", [{ name, content: archive(name, { "cmd.exe": "MZ 1", "a.dll": "MZ 2" }) }]);
  const url = `https://github.com/GloriousEggroll/proton-ge-custom/releases/download/GE-Proton10-1/${name}`;
  const { statuses } = await it.apply([
    { kind: "download", url, path: name },
    command(`tar xzf ${name} a.dll`, "a.dll"),
    command(`tar xzOf ${name} cmd.exe > ACBSP.exe`, "ACBSP.exe"),
  ]);
  expect(statuses).toEqual(["applied", "applied", "denied"]);
});

test.each([
  ["online.cfg", "online.cfg", "denied"],
  ["online.cfg", ".", "failed"],
  ["launcher.ini", "launcher.ini", "denied"],
  ["video.cfg", "video.cfg", "applied"],
  ["video.cfg", ".", "applied"],
])("a plan file's command that copies %s, with %s in its writes, is %s", async (name, written, status) => {
  const login = "password=LOGIN-CANARY\n";
  const it = applying({ files: { "online.cfg": login, "launcher.ini": login, "video.cfg": "width=1280\n" } });
  const { statuses } = await it.apply([command(`cp ${name} copy.txt`, written, "copy.txt")]);
  expect([statuses, existsSync(it.inGame("copy.txt"))]).toEqual([[status], status === "applied"]);
  expect(it.read(it.inGame("online.cfg"))).toBe(login);
});

test("history shows no login that stands beside a change", async () => {
  const it = applying({ files: { "net.ini": "Password CANARY\nPort=1\n" } });
  const { run } = await it.apply([edit("net.ini", "Port=1", "Port=2")]);
  const { stdout } = await it.history(run);
  expect(stdout).toContain("+Port=2");
  expect(stdout).not.toContain("CANARY");
});

test.each([
  [step("edit", { path: "NET.INI", old: "Password", new: "P" }), true],
  [step("apply_command", { argv: ["cp", "Account/a.json", "b.txt"], writes: ["Account/a.json", "b.txt"] }), true],
  [step("apply_command", { argv: ["mv", "Account", "Plain"], writes: ["Account", "Plain"] }), true],
  [step("edit", { path: "long.ini", old: "Password", new: "P" }), true],
  [step("edit", { path: "GAME.INI", old: "30", new: "60" }), false],
])("a model's step that would uncover a login is refused: %j", async (tried, isRefused) => {
  const padding = "Key=1\n".repeat(50_000);
  const files = {
    "long.ini": `${padding}Password CANARY\n${padding}`,
    "net.ini": "Password CANARY\n",
    "Account/a.json": '["CANARY"]',
    "game.ini": "Fps=30\n",
  };
  using it = await withModel([submit([tried]), submit([])], { files });
  await it.run([GAME, "--dry-run", "--json"]);
  expect(it.model.requests.length).toBeGreaterThan(0);
  expect(JSON.stringify(it.results()).includes("may hold a login")).toBe(isRefused);
});
