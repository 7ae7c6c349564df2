import { expect, test } from "bun:test";
import { join } from "node:path";
import { put, scratch } from "../../plan/test/support/scratch.ts";
import { layOut } from "../src/installing/mod-layout.ts";

const PROGRAM = "Hero/Binaries/Win64";

test.each([
  ["a loader goes beside the program", ["dsound.dll", "fix.asi"], [`${PROGRAM}/dsound.dll`, `${PROGRAM}/fix.asi`]],
  ["a wrapping folder is dropped", ["Fix v1/winmm.dll", "__MACOSX/Fix v1/._winmm.dll"], [`${PROGRAM}/winmm.dll`]],
  ["so are the papers beside it", ["manifest.json", "icon.png", "Pack/BepInEx/a.dll"], [`${PROGRAM}/BepInEx/a.dll`]],
  [
    "a loader's folder is kept",
    ["scripts/fix.asi", "readme.txt"],
    [`${PROGRAM}/scripts/fix.asi`, `${PROGRAM}/readme.txt`],
  ],
  ["a whole path merges in the game's letter case", ["hero/BINARIES/win64/dxgi.dll"], [`${PROGRAM}/dxgi.dll`]],
  ["so does a part of one", ["content/paks/a.pak"], ["Hero/Content/Paks/a.pak"]],
  ["a patch finds the file that it replaces", ["hero.EXE"], [`${PROGRAM}/Hero.exe`]],
  ["new folders merge with each other", ["New/a", "NEW/b"], ["New/a", "New/b"]],
  ["with no sign, the archive lies as it is", ["Extras/a.bin"], ["Extras/a.bin"]],
])("%s", (_, files, expected) => {
  const folder = scratch();
  for (const path of [`${PROGRAM}/Hero.exe`, "Hero/Content/Paks/base.pak", "readme.txt"]) put(join(folder, path));
  expect([...layOut(files, folder, PROGRAM).keys()]).toEqual(expected);
});
