import { expect, test } from "bun:test";
import { readFileSync, rmSync } from "node:fs";
import { put } from "../../plan/test/support/scratch.ts";
import { noShared, shared } from "../../plan/test/support/shared.ts";
import { change, look, withSettings } from "./support/settings.ts";
import { BROTHERHOOD, steamHome } from "./support/steam-home.ts";
import { binaryVdf } from "./support/vdf.ts";

const { id } = BROTHERHOOD;
const OPTIONS = 'WINEDLLOVERRIDES="a=n,b" %command% -path C:\\new "é"';
const bytesOf = (path) => readFileSync(path, "latin1");

test.each([
  ["proton", {}, "GE-Proton10-25", "config", "protonOf", "GE-Proton10-25"],
  ["proton", { proton: "proton_9" }, "proton_10", "config", "protonOf", "proton_10"],
  ["proton", { proton: "proton_9" }, "", "config", "protonOf", undefined],
  ["launchOptions", {}, OPTIONS, "localConfig", "launchOptionsOf", OPTIONS],
  ["launchOptions", { launchOptions: OPTIONS }, "", "localConfig", "launchOptionsOf", ""],
  ["steamInput", {}, "off", "localConfig", "steamInputOf", "0"],
  ["steamInput", { steamInput: "on" }, "default", "localConfig", "steamInputOf", "1"],
])("%s from %j to %p, and back to the byte", async (name, had, value, file, reader, stored) => {
  const steam = steamHome({
    games: [
      { ...BROTHERHOOD, ...had },
      { id: "50000", name: "Next", proton: "proton_8" },
    ],
  });
  const before = bytesOf(steam.files[file]);
  const { route, undo } = await change(steam.places, id, name, value);
  expect([route, steam[reader](id)]).toEqual(["file", stored]);
  await undo();
  expect(bytesOf(steam.files[file])).toBe(before);
});

test.skipIf(noShared).each([
  ["config", "config.vdf", "proton"],
  ["localConfig", "localconfig.vdf", "launchOptions"],
  ["localConfig", "localconfig-old.vdf", "launchOptions"],
])("a real %s (%s) takes a value and gives it back", async (file, real, name) => {
  const steam = steamHome({ games: [BROTHERHOOD] });
  const before = bytesOf(put(steam.files[file], readFileSync(shared("data/steam/config", real))));
  const { undo } = await change(steam.places, id, name, "x");
  expect(steam[`${name}Of`](id)).toBe("x");
  await undo();
  expect(bytesOf(steam.files[file])).toBe(before);
});

test("a lower priority is not the player's choice, and comes back with its spelling", async () => {
  const steam = steamHome({ games: [{ ...BROTHERHOOD, proton: "proton_9" }] });
  const before = bytesOf(
    put(steam.files.config, bytesOf(steam.files.config).replace('"priority"\t\t"250"', "Priority 100")),
  );
  expect(look(steam.places, id).game).toMatchObject({ forcedProton: "", proton: "proton_9" });
  const { undo } = await change(steam.places, id, "proton", "proton_8");
  expect(bytesOf(steam.files.config)).toContain('Priority "250"');
  await undo();
  expect(bytesOf(steam.files.config)).toBe(before);
});

test("after Steam has rewritten the file, undo takes back only its own key", async () => {
  const steam = steamHome({ games: [BROTHERHOOD] });
  const file = put(steam.files.localConfig, '"UserLocalConfigStore"\n{\n}\n');
  const { undo } = await change(steam.places, id, "launchOptions", "-x");
  put(file, bytesOf(file).replace('"LaunchOptions"', '"Playtime" "9"\n"LaunchOptions"'));
  await undo();
  expect([steam.launchOptionsOf(id), bytesOf(file).includes('"Playtime" "9"')]).toEqual([undefined, true]);
});

test("a value that the player has changed since is left alone", async () => {
  const steam = steamHome({ games: [BROTHERHOOD] });
  const { undo } = await change(steam.places, id, "launchOptions", "-x");
  await change(steam.places, id, "launchOptions", "-theirs");
  await expect(undo()).rejects.toThrow('expected "-x" and found "-theirs"');
  expect(steam.launchOptionsOf(id)).toBe("-theirs");
});

test.each([
  ["empty", () => ""],
  ["cut short", (text) => text.slice(0, -4)],
  ["another file", () => '"other" { }'],
])("a config.vdf that is %s is named and never written", async (_, damage) => {
  const steam = steamHome({ games: [BROTHERHOOD] });
  const before = bytesOf(put(steam.files.config, damage(bytesOf(steam.files.config))));
  const writing = withSettings(steam.places, id, (settings) =>
    settings.write("proton", { value: "proton_9" }, "")[Symbol.iterator](),
  );
  await expect(writing).rejects.toThrow(steam.files.config);
  expect(bytesOf(steam.files.config)).toBe(before);
});

test("a missing localconfig.vdf and a zero byte are refused with the cause", async () => {
  const steam = steamHome({ games: [BROTHERHOOD] });
  await expect(change(steam.places, id, "launchOptions", "a\0b")).rejects.toThrow("zero byte");
  rmSync(steam.files.localConfig);
  await expect(change(steam.places, id, "launchOptions", "-x")).rejects.toThrow("sign in once");
});

test.each([{ launchoptions: "-old" }, {}])(
  "a shortcut with %j takes options, and gives them back to the byte",
  async (had) => {
    const steam = steamHome();
    const shortcuts = {
      0: { appid: 0x9000_0000, appname: "A", ...had, tags: {} },
      1: { appid: 0x9000_0001, AppName: "B" },
    };
    const before = bytesOf(put(steam.files.shortcuts, Buffer.concat([binaryVdf({ shortcuts }), Buffer.from("stray")])));
    const { undo } = await change(steam.places, "2415919104", "launchOptions", OPTIONS);
    expect(look(steam.places, "2415919104").game.launchOptions).toBe(OPTIONS);
    expect(look(steam.places, "2415919105").game.launchOptions).toBe("");
    await undo();
    expect(bytesOf(steam.files.shortcuts)).toBe(before);
  },
);
