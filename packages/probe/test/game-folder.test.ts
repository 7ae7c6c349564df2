import { expect, test } from "bun:test";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { put, scratch } from "../../plan/test/support/scratch.ts";
import { readGameFolder } from "../src/game/folder.ts";
import { elfFile, peFile } from "./support/pe-file.ts";

function folderWith(files: Record<string, string | Uint8Array>) {
  const folder = scratch();
  for (const [path, content] of Object.entries(files)) put(join(folder, path), content);
  return folder;
}

function read(files: Record<string, string | Uint8Array>, executable = "Game.exe") {
  const folder = folderWith({ "Game.exe": peFile(), ...files });
  return readGameFolder(folder, join(folder, executable));
}

test("a plain game shows nothing of note", () => {
  expect(
    read({ "steam_api64.dll": "", "mssmp3.asi": "", "Game.exe": peFile({ imports: ["Steam_API64.dll"] }) }),
  ).toEqual({
    programs: [{ path: "Game.exe", bits: 64, imports: ["steam_api64.dll"], dotnet: false }],
    executableMissing: false,
    engine: null,
    antiCheat: [],
    proxyDlls: [],
    modLoaders: [],
    dlls: ["steam_api64.dll"],
    settingsFiles: [],
    looseLibraries: ["mssmp3.asi"],
    denuvo: null,
  });
});

test("the started program comes first, in any letter case, then loaders; installers are left out", () => {
  const folder = read(
    {
      "Bin/Launcher.EXE": peFile({ bits: 32, dotnet: "x86" }),
      "Editor.exe": peFile({ bits: 32, dotnet: "any-cpu" }),
      "skse64_loader.exe": peFile(),
      "unins000.exe": peFile(),
      "_CommonRedist/vc.exe": peFile(),
    },
    "bin/launcher.exe",
  );
  expect(folder.programs).toMatchObject([
    { path: "Bin/Launcher.EXE", bits: 32, dotnet: true },
    { path: "skse64_loader.exe" },
    { path: "Editor.exe", bits: 64, dotnet: true },
    { path: "Game.exe" },
  ]);
  expect(folder.modLoaders).toEqual([{ name: "SKSE", path: "skse64_loader.exe" }]);
});

test("a missing program is told from a URL, a native one and a missing folder", () => {
  expect(read({}, "Gone.exe").executableMissing).toBe(true);
  expect(readGameFolder(folderWith({}), "link2ea://launchgame/1").executableMissing).toBe(false);
  expect(read({ game: elfFile(32) }, "game").programs[0]).toMatchObject({ path: "game", bits: 32 });
  expect(readGameFolder(join(scratch(), "unmounted"), null)).toBeNull();
});

test.each([
  ["UnityPlayer.dll", { engine: "Unity" }],
  ["Shooter/Binaries/Win64/Shooter-Win64-Shipping.exe", { engine: "Unreal Engine" }],
  ["Game/EasyAntiCheat/Settings.json", { antiCheat: [{ name: "EasyAntiCheat", path: "Game/EasyAntiCheat" }] }],
  ["Tsl/Binaries/Win64/BattlEye/x", { antiCheat: [{ name: "BattlEye", path: "Tsl/Binaries/Win64/BattlEye" }] }],
  ["EAAntiCheat.Installer.exe", { antiCheat: [{ name: "other" }] }],
  ["BepInEx/core/BepInEx.dll", { modLoaders: [{ name: "BepInEx", path: "BepInEx" }] }],
  ["WinHTTP.dll", { proxyDlls: [{ name: "winhttp", path: "WinHTTP.dll" }], looseLibraries: [] }],
  ["backup/winhttp.dll", { proxyDlls: [] }],
  ["dbdata.dll", { denuvo: "dbdata.dll" }],
  ["denuvo-anti-cheat-update-service.exe", { denuvo: null, antiCheat: [{ name: "other" }] }],
  ["cfg/video.ini", { settingsFiles: ["cfg/video.ini"] }],
])("%s shows %j", (path, wanted) => {
  expect(read({ [path]: "" })).toMatchObject(wanted);
});

test("Denuvo shows in two renamed sections, not in one", () => {
  const denuvo = (sections: string[]) => read({ "Game.exe": peFile({ sections }) }).denuvo;
  expect([denuvo([".xtext", ".xcode"]), denuvo([".xtext"])]).toEqual(["Game.exe", null]);
});

test("links are named but never followed out, and FIFOs are not opened", () => {
  const outside = folderWith({ "Other.exe": peFile(), "secret.ini": "a=1", "UnityPlayer.dll": "" });
  const folder = scratch();
  symlinkSync(outside, join(folder, "bin"));
  symlinkSync(folder, join(folder, "loop"));
  symlinkSync(join(outside, "secret.ini"), join(folder, "game.ini"));
  symlinkSync(join(outside, "UnityPlayer.dll"), join(folder, "dinput8.dll"));
  symlinkSync(join(outside, "Other.exe"), join(folder, "Linked.exe"));
  Bun.spawnSync(["mkfifo", join(folder, "Pipe.exe"), join(folder, "pipe.ini")]);
  expect(readGameFolder(folder, join(folder, "bin/Other.exe"))).toMatchObject({
    programs: [{ bits: null }, { path: "Linked.exe", bits: null }],
    engine: null,
    settingsFiles: [],
    proxyDlls: [{ name: "dinput8" }],
  });
});

test("code is found beside more folders than the walk lists", () => {
  const clutter = Object.fromEntries(Array.from({ length: 450 }, (_, n) => [`Data/area${n}/x.dll`, ""]));
  expect(read({ ...clutter, "Zoo/Binaries/Win64/BattlEye/x": "" }).antiCheat).toHaveLength(1);
});

for (const [bits, compiler] of [
  [64, "x86_64-w64-mingw32-gcc"],
  [32, "i686-w64-mingw32-gcc"],
]) {
  test.skipIf(!Bun.which(compiler))(`a real ${bits}-bit program's imports are read (needs mingw-w64)`, () => {
    const built = join(scratch(), "Game.exe");
    const source = join(import.meta.dir, "fixtures/wine/programs/compiles-shader.c");
    Bun.spawnSync([compiler, "-o", built, source, "-ld3dcompiler_47"]);
    const imports = expect.arrayContaining(["d3dcompiler_47.dll", "kernel32.dll"]);
    expect(read({ "Game.exe": readFileSync(built) }).programs).toEqual([
      { path: "Game.exe", bits, imports, dotnet: false },
    ]);
  });
}
