import { expect, test } from "bun:test";
import { chmodSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { placesFrom } from "../../plan/src/places.ts";
import { put, scratch } from "../../plan/test/support/scratch.ts";
import { noShared, shared } from "../../plan/test/support/shared.ts";
import { readLaunchers } from "../src/read.ts";
import { look } from "./support/settings.ts";
import { ACCOUNT, BROTHERHOOD, steamHome } from "./support/steam-home.ts";

const { id } = BROTHERHOOD;
const PORTAL = { id: "400", name: "Portal", native: true };
const names = (places) =>
  readLaunchers(places)
    .installed()
    .map(({ name }) => name)
    .sort();
const rewrite = (path, change) => put(path, Buffer.from(change(readFileSync(path, "latin1")), "latin1"));

test.each([
  ["native", "native", ""],
  ["debian", "native", ""],
  ["flatpak", "flatpak", ".var/app/com.valvesoftware.Steam"],
  ["snap", "snap", "snap/steam/common"],
])("%s Steam is found, with its games and no tools", (kind, packaging, logs) => {
  const steam = steamHome({ packaging: kind, games: [{ ...BROTHERHOOD, launchOptions: 'A="b" %command%' }] });
  const { launchers, game, setup } = look(steam.places, id);
  const { folder, prefix, name } = steam.games[0];
  expect(launchers.found).toEqual([{ launcher: "steam", packaging, root: steam.root, libraries: [steam.root] }]);
  expect(launchers.installed()).toHaveLength(1);
  expect(game).toEqual({
    id,
    name,
    launcher: "steam",
    installed: true,
    lastPlayed: 1_760_000_000_000,
    build: "windows",
    proton: "proton_10",
    forcedProton: "",
    launchOptions: 'A="b" %command%',
    folder,
    prefix,
  });
  expect(setup).toMatchObject({
    executable: join(folder, "ACBSP.exe"),
    toolsFolder: steam.toolsFolder,
    steamInput: "default",
    state: [],
  });
  expect(setup.logs[0].path).toBe(join(steam.home, logs, "steam-48190.log"));
  expect(launchers.warnings()).toEqual([]);
});

test("two Steams stand side by side, and a game in both goes to where it was played last", () => {
  const native = steamHome({ games: [PORTAL, { ...BROTHERHOOD, lastPlayed: 1 }] });
  const flatpak = steamHome({ home: native.home, packaging: "flatpak", games: [BROTHERHOOD] });
  rewrite(flatpak.files.libraryFolders, (text) => text.replace(flatpak.root, native.root));
  expect(names(native.places)).toEqual([BROTHERHOOD.name, "Portal"]);
  const { launchers, setup } = look(native.places, id);
  expect(launchers.found.map(({ libraries }) => libraries)).toEqual([[native.root], [flatpak.root]]);
  expect(setup.root).toBe(flatpak.root);
  expect(launchers.warnings().join()).toContain("STEAM_DIR");
  expect(look(placesFrom({ STEAM_DIR: native.root }, native.home), id).setup.root).toBe(native.root);
});

test("a wrong STEAM_DIR is named, and no other Steam is used", () => {
  const launchers = readLaunchers(placesFrom({ STEAM_DIR: "/nowhere" }, steamHome().home));
  expect([launchers.found, launchers.warnings().join()]).toEqual([[], expect.stringContaining("/nowhere")]);
});

test("XDG_DATA_HOME and a linked home lead to the same real folders", () => {
  const steam = steamHome({ home: join(scratch(), "José Núñez"), games: [BROTHERHOOD] });
  const link = join(scratch(), "home");
  symlinkSync(steam.home, link);
  for (const places of [placesFrom({}, link), placesFrom({ XDG_DATA_HOME: join(link, ".local/share") }, scratch())]) {
    expect(look(places, id).game.folder).toBe(steam.games[0].folder);
  }
});

test("a missing SD card is named, and its games are still known", () => {
  const steam = steamHome();
  const library = steam.addLibrary();
  steam.addGame({ ...BROTHERHOOD, library });
  rmSync(library, { recursive: true });
  const { launchers, game, setup } = look(steam.places, id);
  expect([game.name, game.folder, setup.unmountedLibrary, setup.state]).toEqual([BROTHERHOOD.name, null, library, []]);
  expect(launchers.warnings().join()).toContain(library);
});

test("the account in use is the flagged one, else the last to sign in", () => {
  const steam = steamHome({ games: [{ ...BROTHERHOOD, launchOptions: "-mine" }] });
  steam.addAccount(1001, "guest", 5);
  expect(look(steam.places, id).game.launchOptions).toBe("-mine");
  expect(readLaunchers(steam.places).accounts()).toEqual(
    expect.arrayContaining(["guest", ACCOUNT.name, ACCOUNT.id64, "1001"]),
  );
  rewrite(steam.files.loginUsers, (text) => text.replace('"guest"', '"guest" "mostrecent" "1"'));
  expect(look(steam.places, id).game.launchOptions).toBe("");
});

test.each([
  ["forced", { proton: "GE-Proton10-25" }, false, "windows", "GE-Proton10-25"],
  ["pinned by Valve", { valveProton: "proton-stable" }, false, "windows", "proton_10"],
  ["rated, on a desktop", { deck: { category: 3, runtime: "proton_8" } }, false, "windows", "proton_9"],
  ["rated, on a Deck", { deck: { category: 3, runtime: "proton_8" } }, true, "windows", "proton_8"],
  ["native", { native: true }, false, "native", null],
  ["native, on a Deck", { native: true, deck: { category: 3 } }, true, "native", null],
  ["native with Proton forced", { native: true, proton: "proton_10" }, false, "windows", "proton_10"],
  ["native in a runtime", { native: true, proton: "steamlinuxruntime_sniper" }, false, "native", null],
])("the tool in effect: %s", (_, settings, isDeck, build, proton) => {
  const steam = steamHome({ defaultProton: "proton_9", games: [{ ...BROTHERHOOD, ...settings }] });
  expect(look(steam.places, id, { isDeck: () => isDeck }).game).toMatchObject({ build, proton });
});

test("a custom tool goes by its internal name, and names that only look like tools are games", () => {
  const steam = steamHome({
    games: [BROTHERHOOD, { id: "7", name: "Proton Pulse" }, { id: "8", name: "Owned", installed: false }],
  });
  const folder = steam.addTool("GE-Proton11-4", { folder: "GE-Proton11-4-x86_64", runtime: "4183110" });
  const { launchers, setup } = look(steam.places, id);
  expect(setup.tools).toContainEqual({
    name: "GE-Proton11-4",
    displayName: "GE-Proton11-4",
    family: "GE-Proton",
    version: [11, 4],
    folder,
    runtimeAppId: "4183110",
  });
  expect(setup.tools.find(({ name }) => name === "proton_8")).toMatchObject({ folder: null, version: [8, 0] });
  expect(names(steam.places)).toEqual([BROTHERHOOD.name, "Proton Pulse"]);
  expect(launchers.uninstalled().map(({ name }) => name)).toEqual(["Owned"]);
});

test.each([27, 28, 29])("appinfo %d gives ratings and builds", (appinfoVersion) => {
  const deck = {
    category: 1,
    tests: [
      [2, "UnsupportedAntiCheatConfiguration"],
      [3, "SomeNewResult"],
    ],
  };
  const { setup } = look(steamHome({ appinfoVersion, games: [{ ...PORTAL, deck }] }).places, "400");
  expect(setup.builds).toEqual({ windows: 2e9, native: 2e9 });
  expect(setup.ratings).toMatchObject([
    {
      device: "deck",
      rating: "unsupported",
      reasons: [{ token: "UnsupportedAntiCheatConfiguration", weight: "blocker" }, { text: "Some new result" }],
    },
  ]);
});

test("appinfo.vdf is not held open, and is read afresh once Steam has replaced it", async () => {
  const steam = steamHome({ games: [BROTHERHOOD] });
  const { launchers, game } = look(steam.places, id);
  await Bun.sleep(0);
  expect(Bun.spawnSync(["ls", "-l", `/proc/${process.pid}/fd`]).stdout.toString()).not.toContain(steam.files.appinfo);
  steam.addGame({ ...BROTHERHOOD, prefix: false, deck: { category: 3 } });
  expect(launchers.setup(game).ratings).toMatchObject([{ rating: "verified" }]);
});

test("a damaged runtime says what is wrong", () => {
  const steam = steamHome({ games: [BROTHERHOOD], runtimes: ["sniper", "four", "battlEye"] });
  put(join(steam.root, "steamapps/common/SteamLinuxRuntime_sniper/toolmanifest.vdf"), "");
  chmodSync(join(steam.root, "steamapps/common/SteamLinuxRuntime_4/_v2-entry-point"), 0o644);
  expect(Object.fromEntries(look(steam.places, id).setup.runtimes.map(({ appId, damage }) => [appId, damage]))).toEqual(
    {
      1628350: ["toolmanifest.vdf is missing, empty or damaged"],
      4183110: ["_v2-entry-point is not executable"],
      1161040: [],
    },
  );
});

test("of several prefixes the last used comes first, and a borrowed one is shared both ways", () => {
  const steam = steamHome({ games: [BROTHERHOOD] });
  const newer = steam.addPrefix(id, { library: steam.addLibrary() });
  utimesSync(`${steam.games[0].prefix}.lock`, 1, 1);
  const launchOptions = `STEAM_COMPAT_DATA_PATH="${join(newer, "..")}" PROTON_LOG_DIR=~/logs %command%`;
  const shortcut = steam.addShortcut({ name: "Mod Manager", id: "2480463576", launchOptions });
  expect(look(steam.places, id).setup).toMatchObject({
    prefixes: [newer, steam.games[0].prefix],
    prefixSharedWith: ["Mod Manager"],
  });
  const { game, setup } = look(steam.places, shortcut.id);
  expect([game.launcher, game.prefix, setup.prefixSharedWith]).toEqual(["shortcut", newer, [BROTHERHOOD.name]]);
  expect(setup.logs[0].path).toBe(join(steam.home, `logs/steam-${2480463576n * 2n ** 32n + 2n ** 25n}.log`));
});

test.each(["", "Downloads", "Schreibtisch", "Games", ".local/share", ".local/share/Steam/steamapps/common"])(
  "~/%s is no game's folder",
  (folder) => {
    const steam = steamHome();
    put(join(steam.home, ".config/user-dirs.dirs"), 'XDG_DESKTOP_DIR="$HOME/Schreibtisch"\n');
    const shortcut = steam.addShortcut({ name: "Setup", exe: join(steam.home, folder, "setup.exe") });
    expect(look(steam.places, shortcut.id).game.folder).toBeNull();
  },
);

test("a game folder that is a link to the home folder is no game's folder", () => {
  const steam = steamHome({ games: [BROTHERHOOD] });
  rmSync(steam.games[0].folder, { recursive: true });
  expect(look(steam.places, id).setup.state).toEqual(["files-missing"]);
  symlinkSync(steam.home, steam.games[0].folder);
  expect(look(steam.places, id).game.folder).toBeNull();
});

function filesOf(steam) {
  return { ...steam.files, manifest: join(steam.root, `steamapps/appmanifest_${id}.acf`) };
}

test.each([
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["a byte-order mark", (text) => `\xef\xbb\xbf${text}`],
  ["keys in upper case", (text) => text.replace(/^\t*"\w+"/gm, (key) => key.toUpperCase())],
  ["bytes that are not UTF-8", (text) => text.replace("{", '{ "junk" "\xff\xfe"')],
])("files with %s read as clean ones do", (_, mess) => {
  const steam = steamHome({ games: [{ ...BROTHERHOOD, proton: "proton_9", launchOptions: "-é", steamInput: "off" }] });
  const { game, setup } = look(steam.places, id);
  const { appinfo: _a, shortcuts: _s, ...texts } = filesOf(steam);
  for (const path of Object.values(texts)) rewrite(path, mess);
  expect(look(steam.places, id)).toMatchObject({ game, setup });
});

test("SteamApps is steamapps", () => {
  const steam = steamHome({ games: [BROTHERHOOD] });
  renameSync(join(steam.root, "steamapps"), join(steam.root, "SteamApps"));
  expect(look(steam.places, id).game.folder).toContain("/SteamApps/common/");
});

const DAMAGE = {
  empty: () => "",
  blank: () => "\n",
  "cut short": (text) => text.slice(0, 30),
  "all zeros": (text) => "\0".repeat(text.length),
};
const FILES = ["config", "loginUsers", "libraryFolders", "appinfo", "localConfig", "shortcuts", "manifest"];

test.each(FILES.flatMap((file) => Object.keys(DAMAGE).map((damage) => [file, damage])))(
  "%s, %s, is named and does not fail the scan",
  (file, damage) => {
    const steam = steamHome({ games: [BROTHERHOOD] });
    steam.addShortcut({ name: "Other" });
    const path = rewrite(filesOf(steam)[file], DAMAGE[damage]);
    const { launchers, game } = look(steam.places, id);
    expect([game.name, game.build]).toEqual([BROTHERHOOD.name, "windows"]);
    expect(launchers.warnings()).toEqual([expect.stringContaining(`Could not read ${path}: it`)]);
  },
);

test("an appinfo.vdf that lacks only the end of its key table is named too", () => {
  const steam = steamHome({ appinfoVersion: 29, games: [BROTHERHOOD] });
  const path = rewrite(steam.files.appinfo, (text) => text.slice(0, -10));
  expect(look(steam.places, id).launchers.warnings()).toEqual([`Could not read ${path}: it is cut short.`]);
});

test("a pipe or a folder in a manifest's place is not opened", () => {
  const steam = steamHome({ games: [BROTHERHOOD] });
  Bun.spawnSync(["mkfifo", join(steam.root, "steamapps/appmanifest_1.acf")]);
  mkdirSync(join(steam.root, "steamapps/appmanifest_2.acf"));
  expect(look(steam.places, id).launchers.warnings()).toHaveLength(2);
  expect(names(steam.places)).toEqual([BROTHERHOOD.name]);
});

test.skipIf(noShared)("an install from an independent generator reads right", () => {
  const home = scratch();
  expect(Bun.spawnSync(["python3", shared("tools/make_steam.py"), home, "30"]).success).toBeTrue();
  const launchers = readLaunchers(placesFrom({}, home));
  const games = new Map(launchers.describe(launchers.installed()).map((game) => [game.name, game]));
  expect([games.size, launchers.uninstalled().length, launchers.warnings()]).toEqual([32, 30, []]);
  expect(games.get(BROTHERHOOD.name)).toMatchObject({ launchOptions: "", proton: "proton_experimental" });
  expect(games.get("Cyberpunk 2077")).toMatchObject({
    launchOptions: 'WINEDLLOVERRIDES="winmm,version=n,b" %command% --launcher-skip',
    folder: expect.stringContaining("SD Card"),
  });
  expect(games.get("DOOM").proton).toBe("proton_10");
  expect(games.get("Pokémon Uranium")).toMatchObject({ launcher: "shortcut", proton: "GE-Proton10-25" });
  expect(launchers.setup(games.get("Portal 2"))).toMatchObject({
    steamInput: "on",
    executable: expect.stringMatching(/start\.sh$/),
  });
});
