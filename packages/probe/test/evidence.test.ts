import { describe, expect, test } from "bun:test";
import { utimesSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import { placesFrom } from "../../plan/src/places.ts";
import { aGame, aSetup, geProton, valveProton } from "../../plan/test/support/dossier.ts";
import { put, scratch } from "../../plan/test/support/scratch.ts";
import { gatherEvidence } from "../src/evidence.ts";

const gather = ({ game = {}, setup = {}, home = scratch() }) =>
  Effect.runPromise(
    gatherEvidence({ places: placesFrom({}, home), game: aGame(game), setup: aSetup(setup), signs: [], emit() {} }),
  );

function installed(tool, files: Record<string, string>) {
  const folder = scratch();
  for (const [path, content] of Object.entries(files)) put(join(folder, path), content);
  return { ...tool, folder };
}

// Synthetic, in the form of Proton's script.
const SCRIPT = `
def default_compat_config():
    ret = set()
    if "SteamAppId" in os.environ:
        if appid in [
                "10", #A game [remastered]:
                "4000000", #Ours
                ]:
            ret.add("nofsync")
            ret.add("noesync")

        if appid in [
                #"4000000", was fixed
                "40000001",
                ]:
            ret.add("noopwr")

        if appid in ["4000000"]:
            if has_no_nvidia():
                ret.add("disablenvapi")

    ret.add("gamedrive")
    return ret

default_cpu_limit = {
    "14000000"  :  "4",
    "4000000"   :  "16",  # Ours
}
# PROTON_USE_D9VK is gone
self.check_environment("PROTON_NO_ESYNC", "noesync")
`;

test("a Proton build tells its variables, and its flags and core limit for this game alone", async () => {
  const tools = [
    installed(geProton(10, 25), { proton: SCRIPT, "protonfixes/__init__.py": "environ.get('PROTONFIXES_DISABLE')" }),
    installed(valveProton(10), { proton: "#!/bin/sh\n" }),
    { ...valveProton(9), folder: null },
  ];
  expect((await gather({ setup: { tools } })).protonBuilds).toEqual([
    {
      name: "GE-Proton10-25",
      variables: ["PROTON_NO_ESYNC", "PROTONFIXES_DISABLE"],
      flags: ["nofsync", "noesync"],
      cpuLimit: 16,
    },
    { name: "proton_10", variables: null, flags: [], cpuLimit: null },
  ]);
});

describe("protonfixes", () => {
  const fix = "protonfixes/gamefixes-steam/4000000.py";
  const tools = [
    installed(geProton(10, 9), { [fix]: "older" }),
    installed(geProton(10, 25), { [fix]: "newer" }),
    installed(geProton(8, 1), { "protonfixes/fix.py": "" }),
    installed(valveProton(10), {}),
  ];

  test.each([
    [{ proton: "proton_10" }, { python: "newer", active: false }],
    [{ proton: "GE-Proton8-1" }, { python: "newer", active: false }],
    [{ proton: "GE-Proton10-9" }, { python: "older", active: true }],
    [{ proton: "GE-Proton10-9", launchOptions: "PROTONFIXES_DISABLE=0 %command%" }, { active: false }],
  ])("with %j the fix is %j", async (game, wanted) => {
    expect((await gather({ game, setup: { tools } })).protonfix).toMatchObject(wanted);
  });

  test("the player's own fix replaces the bundled one, in a Flatpak's home too", async () => {
    const home = scratch();
    const sandbox = join(home, ".var/app/com.valvesoftware.Steam");
    const from = put(join(sandbox, ".config/protonfixes/localfixes/4000000.py"), "mine");
    const setup = { tools, packaging: "flatpak", root: join(sandbox, ".local/share/Steam") };
    const { protonfix } = await gather({ game: { proton: "GE-Proton10-25" }, setup, home });
    expect(protonfix).toEqual({ from, active: true, python: "mine" });
  });

  test("another game has none", async () => {
    expect((await gather({ game: { id: "620" }, setup: { tools } })).protonfix).toBeNull();
  });
});

test("a native build's saves are found by its name, but never a shortcut's or a Windows-only game's", async () => {
  const [home, folder] = [scratch(), scratch()];
  put(join(folder, "Game_Data/app.info"), "Studio\nProduct");
  put(join(folder, "Evil_Data/app.info"), "..\nother");
  const saves = [".config/ExampleGame", ".config/unity3d/Studio/Product"].map((path) => join(home, path));
  for (const path of [...saves, join(home, ".config/other")]) utimesSync(put(join(path, "Saves/1")), 5, 5);
  const savesOf = async (game) => (await gather({ game: { folder, ...game }, home })).nativeSaves;
  expect(await savesOf({ build: "native" })).toEqual(saves.map((path) => ({ path, newestSave: 5000 })));
  expect([await savesOf({ build: "native", launcher: "shortcut" }), await savesOf({})]).toEqual([[], []]);
});
