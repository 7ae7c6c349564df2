import { expect, test } from "bun:test";
import { existsSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import type { Log } from "@funfa/plan/evidence";
import { aPrefix } from "../../plan/test/support/dossier.ts";
import { put, scratch } from "../../plan/test/support/scratch.ts";
import { call, submit } from "./support/scripted-model.ts";
import { ACCOUNT, aHome, planned, type Scene, SECRET } from "./support/session.ts";

// The scrubber has never heard of it, as with any real login.
const LOGIN = "Zq81LoginCanary";
const SETTINGS = "drive_c/users/steamuser/Documents/Example";

async function bash(scene: Omit<Scene, "turns">, ...commands: string[]) {
  const turns = [commands.map((command) => call("bash", { command })), submit([])];
  return (await planned({ ...scene, turns })).results;
}

/** Everything under the folders, read in a form that no scrubber knows, and decoded again here. */
async function everythingIn(scene: Omit<Scene, "turns">, folders: string) {
  const [result] = await bash(scene, `(find ${folders}; find -L ${folders} -type f -exec cat {} +) 2>&- | base64 -w0`);
  return Buffer.from(result.split("\n")[1], "base64").toString().replaceAll("\0", "");
}

const aLog = (kind: Log["kind"], path: string, tail: string[] = []): Log => ({
  ...{ kind, path, tail },
  ...{ bytes: 1, modified: 0, header: {}, headerOnly: false, lines: [], skippedBytes: 0 },
});

test("it reads the game, cannot write, and has no home or environment", async () => {
  const home = aHome();
  const [listing, writing, others] = await bash({ home }, "ls", "touch /game/x", `env; ls ${home.home} /home`);
  expect(listing).toMatch(/^<untrusted-\w+ source="command output">\nGame.exe\n<\/untrusted-\w+>\nExit code 0.$/);
  expect(writing).toContain("Read-only file system");
  expect(existsSync(join(home.folder, "x"))).toBe(false);
  expect(others).not.toMatch(/FUNFA|HOME=|Games/);
});

test("no login or name is there to be encoded, while settings, logs and the listing are", async () => {
  const home = aHome();
  const { folder, prefix } = home;
  put(join(prefix, "user.reg"), LOGIN);
  put(join(prefix, "drive_c/Program Files (x86)/Steam/config/settings.ini"), LOGIN);
  put(join(prefix, SETTINGS, "slot1.sav"), LOGIN);
  put(join(prefix, SETTINGS, "video.ini"), `Width=1280\r\nPassword=${LOGIN}\r\nName=${ACCOUNT}\r\n`);
  put(join(prefix, SETTINGS, "wide.ini"), Buffer.from(`\ufeffHeight=800\nName=${ACCOUNT}\n`, "utf16le"));
  put(join(prefix, SETTINGS, "options.json"), `{"token":\n"${LOGIN}"}`);
  symlinkSync(join(prefix, "user.reg"), join(prefix, SETTINGS, "link.ini"));
  symlinkSync(prefix, join(folder, "to-prefix"));
  put(join(folder, "launcher_accounts.json"), LOGIN);
  put(join(folder, "online.cfg"), `Region=eu\nAuthKey=${LOGIN}\n`);
  const settingsFiles = [
    ...["video.ini", "wide.ini", "options.json", "link.ini"].map((name) => `${SETTINGS}/${name}`),
    ...["user.reg", "drive_c/Program Files (x86)/Steam/config/settings.ini"],
  ];
  const logs = [
    aLog("proton", put(join(home.home, "steam-1.log"), `err:module ${folder}/Game.exe ${home.home}/x ${SECRET}\n`)),
    aLog("console", put(join(home.home, "console.txt"), `another game ${LOGIN}\n`), ["this game's line"]),
  ];
  const dossier = { logs, prefixes: [aPrefix({ path: prefix, settingsFiles })] };

  const seen = await everythingIn({ home, dossier }, "/game /prefix /logs");
  for (const hidden of [LOGIN, SECRET, ACCOUNT, "user.reg"]) expect(seen).not.toContain(hidden);
  for (const shown of [
    "Width=1280",
    "Height=800",
    "Region=eu",
    "slot1.sav",
    "/game/Game.exe ~/x",
    "this game's line",
  ]) {
    expect(seen).toContain(shown);
  }
});

test.each([
  ["holds the prefix", "Prefixes/example", "pfx/drive_c/users/steamuser/x.bin"],
  ["is the prefix", "Prefixes/example/pfx", "drive_c/users/steamuser/x.bin"],
  ["is a publisher's launcher", "Prefixes/example/pfx/drive_c/Program Files (x86)/Battle.net", "x.bin"],
])("a game's folder that %s is shown only as a listing", async (_name, path, file) => {
  const home = aHome();
  const folder = join(home.home, path);
  put(join(folder, file), LOGIN);
  const seen = await everythingIn({ home, dossier: { game: { folder } } }, "/game");
  expect(seen).toContain("x.bin");
  for (const hidden of [LOGIN, SECRET]) expect(seen).not.toContain(hidden);
});

test("saves in the game's folder show their names and dates, however many, and not what they hold", async () => {
  const home = aHome();
  for (let slot = 0; slot < 120; slot++) put(join(home.folder, `Data/SaveGames/${slot}`), LOGIN);
  utimesSync(put(join(home.folder, "quick.sav"), LOGIN), 1e9, 1e9);
  put(join(home.folder, "Data/SaveGames/video.ini"), "Width=1280");
  const commands = [
    `grep -r ${LOGIN} .`,
    "ls Data/SaveGames | wc -l; date -r quick.sav +%s; cat Game.exe */*/video.ini",
  ];
  const [search, facts] = await bash({ home }, ...commands);
  expect(search).toEndWith("Exit code 1.");
  expect(facts).toContain("121\n1000000000\nMZWidth=1280");
});

test("a game with no logs has an empty /logs", async () => {
  expect((await bash({ dossier: { logs: [] } }, "ls -A /logs"))[0]).toMatch(/>\s+<.*\nExit code 0/);
});

test("a huge log is shown by its two ends", async () => {
  const home = aHome();
  const path = put(join(home.home, "steam-1.log"), `first\n${"trace:seh filler\n".repeat(400_000)}last\n`);
  const [ends] = await bash({ home, dossier: { logs: [aLog("proton", path)] } }, "grep -v filler /logs/proton.log");
  expect(ends).toContain("first\n[funfa left out the middle]\nlast");
});

test("fake hardware replaces /sys", async () => {
  const sysFolder = join(put(join(scratch(), "sys/class/dmi/id/product_name"), "Jupiter"), "../../../..");
  const dossier = { machine: { faked: "somewhere" } };
  expect((await bash({ dossier, sysFolder }, "cat /sys/class/dmi/id/product_name"))[0]).toContain("Jupiter");
  expect((await bash({ dossier }, "ls /sys/class"))[0]).toContain("No such file");
});

test("endless output is cut", async () => {
  const [result] = await bash({}, "yes");
  expect(result.length).toBeLessThan(17_000);
  expect(result).toContain("too much output");
});
