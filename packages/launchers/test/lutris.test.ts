import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { placesFrom } from "../../plan/src/places.ts";
import { put, scratch } from "../../plan/test/support/scratch.ts";
import { noShared, shared } from "../../plan/test/support/shared.ts";
import { readLaunchers } from "../src/read.ts";
import { lutrisHome } from "./support/lutris-home.ts";
import { change, look } from "./support/settings.ts";

const GAME = { slug: "diablo-ii", name: "Diablo II" };
const id = "lutris:diablo-ii";

test.each([false, true])("a game is described (Flatpak: %p)", (flatpak) => {
  const settings = "  args: -w\nsystem:\n  env:\n    DXVK_HUD: 1\n  prefix_command: mangohud\n";
  const lutris = lutrisHome({
    flatpak,
    games: [
      { ...GAME, settings },
      { slug: "x", name: "Steam's", runner: "steam" },
    ],
  });
  const { folder, prefix } = lutris.games[0];
  const { game, setup, launchers } = look(lutris.places, id);
  expect(launchers.installed()).toHaveLength(1);
  expect(game).toMatchObject({
    build: "windows",
    proton: "ge-proton",
    forcedProton: "",
    launchOptions: "DXVK_HUD=1 mangohud %command% -w",
    folder,
    prefix,
  });
  expect(setup.executable).toBe(join(folder, "Game.exe"));
  expect(setup.tools).toContainEqual(expect.objectContaining({ name: "wine-ge-8-26-x86_64", family: "wine" }));
});

test("a Proton log with a shared name counts only when it is about this game", () => {
  const lutris = lutrisHome({ games: [GAME] });
  const log = put(join(lutris.home, "steam-default.log"), "Command: ['/other/Game.exe']\n");
  expect(look(lutris.places, id).setup.logs).toEqual([]);
  put(log, `Command: ['${lutris.games[0].folder}/Game.exe']\n`);
  expect(look(lutris.places, id).setup.logs).toEqual([{ kind: "proton", path: log }]);
});

const FILES = {
  "empty sections": "system: {}\nwine: {}\n",
  "no sections and no last line end": "year: 2000",
  "blank sections": "system:\nwine:\n",
  "comments and folded text":
    "  args: -a\n    -b # mine\n# why\nsystem:\n  env:\n    OLD: '1'\n  gamemode: on\nwine:\n  version: x\n  dxvk: no\n",
  CRLF: "system:\r\n  env: {OLD: a}\r\nwine:\r\n  esync: true\r\n",
};

test.each(Object.entries(FILES))(
  "a file with %s takes both settings and gives them back to the byte",
  async (_, settings) => {
    const lutris = lutrisHome({ games: [{ ...GAME, settings }] });
    const file = lutris.games[0].settingsFile;
    const before = readFileSync(file, "utf8");
    const first = await change(lutris.places, id, "proton", "GE-Proton10-25");
    const second = await change(lutris.places, id, "launchOptions", 'B=on C= A="x: #y" gamemoderun %command% -w');
    const { game, system, wine } = lutris.settingsOf(GAME.slug);
    expect([system.env, system.prefix_command, game.args, wine.version]).toEqual([
      { A: "x: #y", B: "on", C: "" },
      "gamemoderun",
      "-w",
      "GE-Proton10-25",
    ]);
    expect(readFileSync(file, "utf8")).toContain('B: "on"');
    for (const line of before.match(/.*(?:exe|prefix|# why|gamemode|dxvk|esync|year).*/g))
      expect(readFileSync(file, "utf8")).toContain(line);
    await second.undo();
    await first.undo();
    expect(readFileSync(file, "utf8")).toBe(before);
  },
);

test("undo after Lutris has rewritten the file keeps what it wrote", async () => {
  const lutris = lutrisHome({ games: [GAME] });
  const { undo } = await change(lutris.places, id, "launchOptions", "B=1 A=2 %command%");
  put(lutris.games[0].settingsFile, "system:\n  env:\n    A: '2'\n    B: '1'\n  gamemode: false\n");
  await undo();
  expect(lutris.settingsOf(GAME.slug)).toEqual({ system: { gamemode: false } });
});

test("damaged files are named, and never written", async () => {
  const lutris = lutrisHome({ games: [{ ...GAME, settings: "system: {\n" }] });
  await expect(change(lutris.places, id, "proton", "x")).rejects.toThrow(lutris.games[0].settingsFile);
  const launchers = readLaunchers(lutris.places);
  const database = put(join(lutris.root, "pga.db"), "not a database, though long enough to be taken for one");
  expect([launchers.installed(), launchers.warnings().join()]).toEqual([[], expect.stringContaining(database)]);
});

test.skipIf(noShared)("a real database gives its games", () => {
  const home = scratch();
  put(join(home, ".local/share/lutris/pga.db"), readFileSync(shared("data/steam/restricted/lutris-pga.db")));
  const launchers = readLaunchers(placesFrom({}, home));
  const ids = launchers.describe(launchers.installed()).map((game) => game.id);
  expect(ids).toEqual(expect.arrayContaining(["lutris:battlenet", "lutris:hearthstone"]));
  expect(ids).not.toContain("lutris:broforce");
});
