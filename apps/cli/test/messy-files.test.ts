import { afterEach, expect, test } from "bun:test";
import { chmodSync, readFileSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { heroicHome } from "../../../packages/launchers/test/support/heroic-home.ts";
import { lutrisHome } from "../../../packages/launchers/test/support/lutris-home.ts";
import { BROTHERHOOD, steamHome } from "../../../packages/launchers/test/support/steam-home.ts";
import { put, scratch } from "../../../packages/plan/test/support/scratch.ts";
import { machineFolder } from "../../../packages/probe/test/support/machine-folder.ts";
import { funfa, isolation } from "./support/funfa.ts";

const GE = "GE-Proton10-25";
const { id } = BROTHERHOOD;
// Root reads everything, so funfa runs as an ordinary owner of the same files.
const AS_PLAYER = ["--unshare-pid", "--proc", "/proc", "--unshare-user", "--uid", "1000", "--cap-drop", "ALL"];

async function run(home, args, env = {}) {
  const result = await funfa([...args, "--offline", "--json"], { home, env, wrapper: isolation(AS_PLAYER) });
  return { ...result, says: (text) => result.stderr.replace(/\s/g, "").includes(text.replace(/\s/g, "")) };
}
const findingsOf = ({ json }) => json.games.flatMap((game) => game.findings.map((finding) => finding.id));

const shutPaths = [];
function shut(path) {
  chmodSync(path, 0);
  shutPaths.push(path);
}
afterEach(() => {
  for (const path of shutPaths.splice(0).reverse()) chmodSync(path, 0o700);
});

function steamOnCard() {
  const steam = steamHome();
  const library = steam.addLibrary();
  const tool = steam.addTool(GE);
  const { folder } = steam.addGame({ ...BROTHERHOOD, library, proton: GE, launchOptions: "-mine" });
  steam.addShortcut({ name: "Battle.net" });
  return { ...steam, library, tool, folder };
}

test.each([
  ["the library", ({ library }) => library],
  ["steamapps", ({ library }) => join(library, "steamapps")],
  ["common", ({ library }) => join(library, "steamapps/common")],
  ["the game's folder", ({ folder }) => folder],
  ["compatibilitytools.d", ({ toolsFolder }) => toolsFolder],
  ["the Proton build", ({ tool }) => tool],
])("when %s cannot be read, the game is listed and nothing is called missing", async (_, pathIn) => {
  const steam = steamOnCard();
  const path = pathIn(steam);
  shut(path);
  const [plan, doctor] = [await run(steam.home, [id, "--dry-run"]), await run(steam.home, ["doctor"])];
  expect(plan.json).toMatchObject({ game: { installed: true }, verdict: "unknown", steps: [] });
  expect(plan.json.findings[0].evidence).toEqual([expect.stringMatching(/: permission was denied\.$/)]);
  expect(plan.json.findings[0].evidence[0]).toContain(path);
  expect(findingsOf(doctor)).toEqual(["files-unreadable"]);
});

test("a Proton that is gone is still called gone beside a damaged one", async () => {
  const steam = steamOnCard();
  put(join(steam.addTool(`${GE}0`), "compatibilitytool.vdf"), "");
  rmSync(steam.tool, { recursive: true });
  expect(findingsOf(await run(steam.home, ["doctor"]))).toEqual(["proton-gone"]);
});

test.each([
  ["Heroic", () => heroicHome({ games: [{ appName: "Salt", name: "Celeste" }] })],
  ["Lutris", () => lutrisHome({ games: [{ slug: "celeste", name: "Celeste" }] })],
])("%s: a shut game is not called missing, and a shut launcher is named", async (_, make) => {
  const { home, root, games } = make();
  shut(dirname(games[0].folder));
  expect(findingsOf(await run(home, ["doctor"]))).toEqual(["files-unreadable"]);
  shut(root);
  expect((await run(home, ["celeste"])).says(`Could not read ${root}: permission was denied`)).toBeTrue();
});

test("a game that is not found because of a damaged file comes with that file's name", async () => {
  const steam = steamOnCard();
  put(steam.files.shortcuts, "");
  const result = await run(steam.home, ["battle.net"]);
  expect([result.code, result.says(`${steam.files.shortcuts}: it is empty`)]).toEqual([2, true]);
});

test("Steam's files and folders read the same in upper case", async () => {
  const steam = steamOnCard();
  const before = await run(steam.home, ["doctor"]);
  const { localConfig, shortcuts, appinfo, libraryFolders } = steam.files;
  const paths = [
    ...[localConfig, shortcuts, dirname(localConfig), join(steam.root, "userdata"), appinfo, dirname(appinfo)],
    ...[libraryFolders, join(steam.tool, "compatibilitytool.vdf"), steam.toolsFolder],
  ];
  for (const path of paths) renameSync(path, join(dirname(path), basename(path).toUpperCase()));
  const after = await run(steam.home, ["doctor"]);
  expect([after.json.games, after.stderr]).toEqual([before.json.games, before.stderr]);
});

test("undo goes to the Steam that was changed, though the game was played in the other since", async () => {
  const native = steamHome({ games: [{ ...BROTHERHOOD, lastPlayed: 2 }] });
  const flatpak = steamHome({ home: native.home, packaging: "flatpak", games: [{ ...BROTHERHOOD, lastPlayed: 1 }] });
  const before = readFileSync(native.files.config, "utf8");
  const steps = [{ kind: "set_proton", title: "Proton", tool: "proton_9" }];
  const plan = put(join(scratch(), "plan.json"), JSON.stringify({ version: 1, game: { id }, steps }));
  const applied = await run(native.home, ["apply", plan, "--bypass-confirms"]);
  expect(applied.says(`funfa uses ${native.root}. For the other, set STEAM_DIR to ${flatpak.root}`)).toBeTrue();
  expect(readFileSync(native.files.config, "utf8")).not.toBe(before);
  flatpak.addGame({ ...BROTHERHOOD, prefix: false, lastPlayed: 3 });
  expect((await run(native.home, ["undo", "--bypass-confirms"])).code).toBe(0);
  expect(readFileSync(native.files.config, "utf8")).toBe(before);
});

test("a Vulkan driver's file that is damaged or shut is named", async () => {
  const hardware = machineFolder();
  const doctor = () => run(scratch(), ["doctor"], { FUNFA_FAKE_HARDWARE: hardware });
  expect((await doctor()).says("Could not read")).toBeFalse();
  put(join(hardware, "usr/share/vulkan/icd.d/other_icd.json"), '{"ICD": {');
  expect((await doctor()).says("other_icd.json: it is damaged")).toBeTrue();
  shut(join(hardware, "usr/share/vulkan"));
  expect((await doctor()).says("usr/share/vulkan: permission was denied")).toBeTrue();
  shut(hardware);
  expect((await doctor()).json.error).toMatchObject({
    code: "config",
    message: expect.stringContaining("permission was denied"),
  });
});

test("a long list is printed as the same JSON as a short one would be", async () => {
  const steam = steamHome();
  for (let each = 0; each < 1001; each++)
    put(join(steam.root, `steamapps/appmanifest_${each + 1}.acf`), `"AppState" { "name" "[Ü]" }`);
  const { stdout, json } = await run(steam.home, ["doctor"]);
  expect([json.games.length, stdout]).toEqual([1001, `${JSON.stringify(json, null, 2)}\n`]);
});

test("a wrapper is not called missing when /usr/bin cannot be read", async () => {
  const { home } = steamHome({ games: [{ ...BROTHERHOOD, launchOptions: "gamescope -- %command%" }] });
  const env = { FUNFA_FAKE_HARDWARE: machineFolder() };
  expect(findingsOf(await run(home, ["doctor"], env))).toEqual(["launch-options-broken"]);
  shut(join(env.FUNFA_FAKE_HARDWARE, "usr/bin"));
  expect(findingsOf(await run(home, ["doctor"], env))).toEqual([]);
});
