import { expect, test } from "bun:test";
import { existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { treeState } from "../../../packages/apply/test/support/tree-state.ts";
import { heroicHome } from "../../../packages/launchers/test/support/heroic-home.ts";
import { lutrisHome } from "../../../packages/launchers/test/support/lutris-home.ts";
import { applying, command, SAVE, USER_REG } from "./support/applying.ts";

const RESET = { kind: "reset_prefix" };
const OPTIONS = { kind: "set_launch_options", options: "-windowed" };

test("a Heroic game's settings, files and prefix come back byte for byte", async () => {
  const it = applying();
  const games = [{ appName: "Owl", name: "Owl Game", files: { "a.ini": "A=1\n" }, prefix: { [SAVE]: "save" } }];
  const heroic = heroicHome({ home: it.steam.home, games });
  const state = () => [treeState(heroic.root), treeState(join(heroic.home, "Games"))];
  const before = state();
  const steps = [OPTIONS, RESET, command("mv a.ini b.ini", "a.ini", "b.ini")];
  expect((await it.resume(it.planFile(steps, "heroic:Owl"))).statuses).toEqual(["applied", "applied", "applied"]);
  expect(it.read(join(heroic.games[0].prefix, SAVE))).toBe("save");
  expect((await it.undo()).statuses).toEqual(["undone", "undone", "undone"]);
  expect(state()).toEqual(before);
});

test("a settings file that funfa had to create goes again, with its folder", async () => {
  const it = applying();
  const { root } = heroicHome({ home: it.steam.home, games: [{ appName: "Owl", name: "Owl Game", settings: false }] });
  const before = treeState(root);
  expect((await it.resume(it.planFile([OPTIONS], "heroic:Owl"))).statuses).toEqual(["applied"]);
  await it.undo();
  expect(treeState(root)).toEqual(before);
});

test("a prefix that two games share is not reset", async () => {
  const it = applying();
  const settings = { winePrefix: join(it.steam.home, "Games/Heroic/Prefixes/Owl Game") };
  const games = [
    { appName: "Owl", name: "Owl Game" },
    { appName: "Elk", name: "Elk Game", settings },
  ];
  heroicHome({ home: it.steam.home, games });
  const { statuses, said } = await it.resume(it.planFile([RESET], "heroic:Owl"));
  expect(statuses).toEqual(["denied"]);
  expect(said).toContain("Elk Game");
});

test("a command on a game inside its prefix sees the game and not the registry", async () => {
  const it = applying();
  const games = [{ slug: "owl", name: "Owl", files: { "launcher.ini": "A=1\n" }, prefix: { "user.reg": USER_REG } }];
  const [game] = lutrisHome({ home: it.steam.home, games }).games;
  const step = command("grep -rs CANAR. /game /prefix; mv launcher.ini off.ini", "launcher.ini", "off.ini");
  const { statuses, stdout } = await it.resume(it.planFile([step], game.id));
  expect([statuses, existsSync(join(game.folder, "off.ini"))]).toEqual([["applied"], true]);
  expect(stdout).not.toContain("CANARY");
});

test("after the game is uninstalled, undo reverts its setting and moves on", async () => {
  const it = applying();
  await it.apply([OPTIONS, { kind: "edit", path: "game.ini", old: "30", new: "60" }]);
  for (const path of [
    it.game.folder,
    dirname(it.game.prefix),
    join(it.steam.root, "steamapps/appmanifest_48190.acf"),
  ]) {
    rmSync(path, { recursive: true });
  }
  expect((await it.undo()).statuses).toEqual(["left", "undone"]);
  expect(it.steam.launchOptionsOf(it.game.id)).toBeUndefined();
  expect((await it.undo()).run).toBeNull();
});
