import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { placesFrom } from "../../plan/src/places.ts";
import { put, scratch } from "../../plan/test/support/scratch.ts";
import { noShared, shared } from "../../plan/test/support/shared.ts";
import { readLaunchers } from "../src/read.ts";
import { heroicHome } from "./support/heroic-home.ts";
import { change, look } from "./support/settings.ts";

const GAME = { appName: "Salt", name: "Celeste" };
const id = "heroic:Salt";
const SETTINGS = {
  enviromentOptions: [
    { key: "WINEDLLOVERRIDES", value: '"a=n;b=n"' },
    { key: "odd name", value: "1" },
  ],
  wrapperOptions: [{ exe: "/opt/my tool", args: "-x  'a b'" }],
  launcherArgs: "-name a;b",
};
const AS_OPTIONS = 'WINEDLLOVERRIDES="a=n;b=n" "/opt/my tool" -x "a b" %command% -name "a;b"';

test.each([
  ["legendary", false],
  ["gog", true],
  ["sideload", false],
])("a %s game is described (Flatpak: %p)", (store, flatpak) => {
  const heroic = heroicHome({ flatpak, games: [{ ...GAME, store, settings: SETTINGS, log: "x" }] });
  const { folder, prefix, log } = heroic.games[0];
  const { game, setup, launchers } = look(heroic.places, id);
  expect(game).toMatchObject({
    name: "Celeste",
    build: "windows",
    proton: "GE-Proton9-27",
    launchOptions: AS_OPTIONS,
    folder,
    prefix,
  });
  expect(setup).toMatchObject({
    packaging: flatpak ? "flatpak" : "native",
    executable: join(folder, "Game.exe"),
    logs: [{ path: log }],
    tools: [{ name: "GE-Proton9-27" }],
  });
  expect(launchers.warnings()).toEqual([]);
});

test("launch options go into Heroic's fields, and what is unchanged stays as typed", async () => {
  const heroic = heroicHome({ games: [{ ...GAME, settings: SETTINGS }] });
  const [before, settings] = [readFileSync(heroic.games[0].settingsFile), heroic.settingsOf("Salt")];
  const { undo } = await change(heroic.places, id, "launchOptions", `PROTON_LOG=1 ${AS_OPTIONS}`);
  expect(heroic.settingsOf("Salt")).toEqual({
    ...settings,
    enviromentOptions: [...SETTINGS.enviromentOptions, { key: "PROTON_LOG", value: "1" }],
  });
  await undo();
  expect(readFileSync(heroic.games[0].settingsFile)).toEqual(before);
});

test("wrappers are split by program, and options that need a shell are refused", async () => {
  const heroic = heroicHome({ games: [GAME] });
  await expect(change(heroic.places, id, "launchOptions", "%command% > log")).rejects.toThrow("need a shell");
  await change(heroic.places, id, "launchOptions", "gamescope -f -- mangohud %command%");
  expect(heroic.settingsOf("Salt").wrapperOptions).toEqual([
    { exe: "gamescope", args: "-f --" },
    { exe: "mangohud", args: "" },
  ]);
});

test("undo after Heroic has rewritten the file keeps what it wrote", async () => {
  const heroic = heroicHome({ games: [GAME] });
  const [settings, folder] = [heroic.settingsOf("Salt"), heroic.addTool("GE-Proton10-25")];
  const { undo } = await change(heroic.places, id, "proton", "GE-Proton10-25");
  expect(heroic.settingsOf("Salt").wineVersion).toEqual({
    bin: join(folder, "proton"),
    name: "GE-Proton10-25",
    type: "proton",
  });
  put(heroic.games[0].settingsFile, JSON.stringify({ Salt: { ...heroic.settingsOf("Salt"), showFps: true } }));
  await undo();
  expect(heroic.settingsOf("Salt")).toEqual({ ...settings, showFps: true });
});

test("a settings file that funfa had to create goes again on undo", async () => {
  const heroic = heroicHome({ games: [{ ...GAME, settings: false }] });
  const { undo } = await change(heroic.places, id, "launchOptions", "-x");
  expect(heroic.settingsOf("Salt")).toEqual({ launcherArgs: "-x" });
  await undo();
  expect(existsSync(heroic.games[0].settingsFile)).toBeFalse();
});

test("a byte-order mark and CRLF are kept, and a cut file is named and never written", async () => {
  const heroic = heroicHome({ games: [GAME] });
  const file = heroic.games[0].settingsFile;
  put(file, `\uFEFF${readFileSync(file, "utf8").replaceAll("\n", "\r\n")}`);
  await change(heroic.places, id, "launchOptions", "A=1 %command%");
  expect(readFileSync(file, "utf8")).toMatch(/^\uFEFF(?:[^\r\n]*\r\n)*\}$/);
  put(file, '{"Salt": {');
  expect(look(heroic.places, id).launchers.warnings().join()).toContain(file);
  await expect(change(heroic.places, id, "launchOptions", "-x")).rejects.toThrow(file);
});

test.skipIf(noShared)("real library files give their games, and / is no game's folder", () => {
  const home = scratch();
  const files = {
    "gog-installed": "gog_store/installed",
    legendary_library: "store_cache/legendary_library",
    "sideload-library": "sideload_apps/library",
  };
  for (const [real, path] of Object.entries(files))
    put(join(home, `.config/heroic/${path}.json`), readFileSync(shared(`data/steam/restricted/heroic-${real}.json`)));
  const launchers = readLaunchers(placesFrom({}, home));
  const games = launchers.describe(launchers.installed());
  expect(games.map(({ name }) => name)).toEqual([
    "Fall Guys",
    "Rocket League®",
    "home",
    "Bread & Fred Demo",
    "Resistance - Fall of Man",
    "Little Big Planet 3",
  ]);
  expect(games[0].folder).toBeNull();
  expect(launchers.uninstalled().map(({ name }) => name)).toEqual(["PAYDAY 2"]);
});
