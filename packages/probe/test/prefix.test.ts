import { describe, expect, test } from "bun:test";
import { chownSync, mkdirSync, readFileSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { put, scratch } from "../../plan/test/support/scratch.ts";
import { noShared, shared } from "../../plan/test/support/shared.ts";
import { readPrefix } from "../src/game/prefix.ts";

const USER = "drive_c/users/steamuser";
const KERNEL = "drive_c/windows/system32/kernel32.dll";
const UBISOFT = "drive_c/Program Files (x86)/Ubisoft/Ubisoft Game Launcher";
const REGISTRY = "WINE REGISTRY Version 2\n";

function prefixWith(files: Record<string, string | Uint8Array> = {}) {
  const pfx = join(scratch(), "pfx");
  const all = { "../version": "10.1000-105\n", "system.reg": REGISTRY, "user.reg": REGISTRY, [KERNEL]: "MZ", ...files };
  for (const [path, content] of Object.entries(all)) put(join(pfx, path), content);
  mkdirSync(join(pfx, "dosdevices"));
  symlinkSync("../drive_c", join(pfx, "dosdevices/c:"));
  return pfx;
}
const read = (pfx: string, packaging = "native") => readPrefix(pfx, scratch(), packaging);

test("its version, verbs and Wine settings are read, and no other part of the registry", () => {
  const registry = String.raw`${REGISTRY}
[Software\\Wine] 1
"Version"="win7"

[Software\\Wine\\AppDefaults\\x.exe\\DllOverrides] 1
"d3d9"="native"

[Software\\Wine\\DllOverrides] 1
"*MSVCP140"="native,builtin"

[Software\\Launcher] 1
"Token"="LOGIN"
`;
  const pfx = prefixWith({ "user.reg": registry, "winetricks.log": "vcrun2022\r\nw_workaround 1\nphysx\nphysx" });
  expect(read(pfx)).toEqual({
    path: pfx,
    version: "10.1000-105",
    verbs: ["vcrun2022", "physx"],
    dllOverrides: { msvcp140: "native,builtin" },
    windowsVersion: "win7",
    damage: [],
    ownedByOther: false,
    publisherLaunchers: [],
    settingsFiles: [],
    newestSave: null,
  });
});

test.skipIf(noShared)("a real registry is healthy", () => {
  const files = ["user.reg", "system.reg"].map((name) => [name, readFileSync(shared("data/steam/restricted", name))]);
  expect(read(prefixWith(Object.fromEntries(files))).damage).toEqual([]);
});

describe("damage", () => {
  const remove = (path: string) => (pfx: string) => rmSync(join(pfx, path), { recursive: true });
  const linkKernel = (target: string) => (pfx: string) => {
    remove(KERNEL)(pfx);
    symlinkSync(target, join(pfx, KERNEL));
  };
  const copyDriveC = (pfx: string) => {
    remove("dosdevices/c:")(pfx);
    mkdirSync(join(pfx, "dosdevices/c:"));
  };

  test.each([
    ["system32 is missing", remove("drive_c/windows/system32")],
    ["system32 is missing", remove("drive_c")],
    ["kernel32.dll is missing", remove(KERNEL)],
    ["a link to a file that is gone", linkKernel("/gone/Proton/kernel32.dll")],
    ["kernel32.dll is empty", (pfx) => put(join(pfx, KERNEL))],
    ["user.reg is empty or corrupt", (pfx) => put(join(pfx, "user.reg"), "\0\0\0")],
    ["no longer a link", copyDriveC],
  ])("%s", (words, harm) => {
    const pfx = prefixWith();
    harm(pfx);
    expect(read(pfx).damage).toEqual([expect.stringContaining(words)]);
  });

  test("a link that only works inside Steam's container or sandbox is none", () => {
    const [system, flatpak] = [prefixWith(), prefixWith()];
    linkKernel("/run/host/usr/share/steam/kernel32.dll")(system);
    linkKernel("/home/player/.local/share/Steam/kernel32.dll")(flatpak);
    expect([read(system).damage, read(flatpak, "flatpak").damage]).toEqual([[], []]);
  });

  test("a prefix that was never launched, or holds only saves, has none", () => {
    const [empty, reset] = [scratch(), scratch()];
    for (const file of [`${USER}/Saved Games/1.sav`, "system.reg", "user.reg"]) put(join(reset, file), REGISTRY);
    expect([read(empty).damage, read(reset).damage, read(join(empty, "absent"))]).toEqual([[], [], null]);
  });
});

test.skipIf(process.getuid() !== 0)("another owner is noticed (needs root)", () => {
  const pfx = prefixWith();
  chownSync(pfx, 1234, 1234);
  expect(read(pfx).ownedByOther).toBe(true);
  expect(readPrefix(pfx, pfx, "native").ownedByOther).toBe(false);
});

test("a publisher's launcher counts when it is installed, not when only its saves are there", () => {
  expect(read(prefixWith({ [`${UBISOFT}/savegames/1.save`]: "" })).publisherLaunchers).toEqual([]);
  expect(read(prefixWith({ [`${UBISOFT.toLowerCase()}/upc.exe`]: "" })).publisherLaunchers).toEqual(["ubisoft"]);
});

test("settings files are the game's own, with no login in path or content", () => {
  const engine = `${USER}/AppData/Local/Game/Saved/Config/Windows/Engine.ini`;
  const sims = `${USER}/Documents/Electronic Arts/The Sims 4/Options.ini`;
  const pfx = prefixWith({
    [engine]: "[Net]\r\nPassword=\r\nbSavePassword=False\r\nr.Tokens=1\r\n",
    [sims]: "fullscreen = 1",
    [`${USER}/AppData/Local/Ubisoft Game Launcher/settings.ini`]: "a=1",
    [`${USER}/AppData/Roaming/Battle.net/Battle.net.config`]: "{}",
    [`${USER}/AppData/Local/Electronic Arts/EA Desktop/user_1.ini`]: "a=1",
    [`${USER}/AppData/Local/Game/account.ini`]: "a=1",
    [`${USER}/AppData/Local/Game/online.ini`]: Buffer.from("\ufeffRefreshToken=abc123", "utf16le"),
    [`${USER}/AppData/Local/Game/settings.json`]: '{"auth_token": "abc123"}',
    [`${USER}/AppData/Local/Game/config.xml`]: "<Password>abc123</Password>",
    [`${USER}/AppData/Local/Game/config.cfg`]: 'password "abc123"',
    "drive_c/Program Files (x86)/Steam/config/steam.cfg": "a=1",
  });
  symlinkSync(join(put(join(scratch(), "private.ini")), ".."), join(pfx, USER, "My Documents"));
  expect(read(pfx).settingsFiles.sort()).toEqual([engine, sims]);
});

test("the newest save is not a log, a cache or a setting", () => {
  const times = {
    [`${USER}/Saved Games/Game/1.sav`]: 1000,
    [`${UBISOFT}/savegames/1.save`]: 2000,
    [`${USER}/AppData/LocalLow/Game/Player.log`]: 3000,
    [`${USER}/AppData/Local/Game/ShaderCache/1.bin`]: 3000,
    [`${USER}/AppData/Local/Game/Engine.ini`]: 3000,
    [`${USER}/Temp/x.bin`]: 3000,
  };
  const pfx = prefixWith();
  for (const [path, time] of Object.entries(times)) utimesSync(put(join(pfx, path)), time, time);
  expect(read(pfx).newestSave).toBe(2_000_000);
});
