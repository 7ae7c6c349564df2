import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { call, submit } from "../../../packages/agent/test/support/scripted-model.ts";
import { BROTHERHOOD, steamHome } from "../../../packages/launchers/test/support/steam-home.ts";
import { put, scratch } from "../../../packages/plan/test/support/scratch.ts";
import { funfa, inTerminal, KEYS } from "./support/funfa.ts";
import { installing } from "./support/installing.ts";
import { GAME, withModel } from "./support/with-model.ts";

const FAILING = [BROTHERHOOD.name, "--offline", "--problem", "does not start"];
const LOGGING = "PROTON_LOG=1 %command%";
const applying = (steps: object[], more = {}) => [
  "apply",
  put(join(scratch(), "plan.json"), JSON.stringify({ version: 1, game: { id: BROTHERHOOD.id }, steps, ...more })),
  "--offline",
];

test("arrow keys and Enter go from the list of games to an applied fix, and back", async () => {
  const steam = steamHome({ games: [BROTHERHOOD, { id: "9", name: "Zuma", lastPlayed: 1_770_000_000 }] });
  const run = inTerminal(["--offline"], steam);
  await run.see("● Zuma");
  run.type(KEYS.down);
  await run.see("● Assassin");
  run.type(KEYS.enter);
  await run.choose("What is wrong?", "It will not start");
  await run.choose("Apply this fix?", "Yes");
  const { code, text } = await run.finish();
  expect(code).toBe(0);
  expect(text).toContain("funfa undo");
  expect(steam.launchOptionsOf(BROTHERHOOD.id)).toBe(LOGGING);

  const undo = inTerminal(["undo"], steam);
  await undo.choose("Take back the changes", "Yes");
  expect((await undo.finish()).code).toBe(0);
  expect(steam.launchOptionsOf(BROTHERHOOD.id)).toBeUndefined();
});

test("typing narrows the list of games", async () => {
  const steam = steamHome({ games: [BROTHERHOOD, { id: "9", name: "Zuma", lastPlayed: 1_770_000_000 }] });
  const run = inTerminal(["--offline"], steam);
  await run.see("● Zuma");
  run.type("broth");
  await run.see("● Assassin");
  run.type(KEYS.enter);
  await run.choose("What is wrong?", "Nothing");
  expect((await run.finish()).text).toContain(`${BROTHERHOOD.name} (Steam, id 48190)`);
});

test("Enter alone declines, and Ctrl-C or Ctrl-D changes nothing", async () => {
  const steam = steamHome({ games: [BROTHERHOOD] });
  for (const [key, exit] of [
    [KEYS.enter, 3],
    [KEYS.ctrlC, 130],
    [KEYS.ctrlD, 130],
  ]) {
    const run = inTerminal(FAILING, steam);
    await run.see("● No");
    run.type(key);
    expect((await run.finish()).code).toBe(exit);
  }
  expect(steam.launchOptionsOf(BROTHERHOOD.id)).toBeUndefined();
});

test("several matches are a question", async () => {
  const steam = steamHome({
    games: [
      { id: "3", name: "Star Trek" },
      { id: "4", name: "Star Wars" },
    ],
  });
  const run = inTerminal(["star", "--offline", "--dry-run", "--problem", "slow"], steam);
  await run.choose("Which game?", "Star Wars");
  expect((await run.finish()).text).toContain("Star Wars (Steam, id 4)");
});

test.each([
  ["a fix", { kind: "set_launch_options", title: "Log", options: LOGGING }, "Apply this fix?"],
  ["advice", { kind: "manual", title: "Verify", instructions: "Verify the game's files in Steam." }, "What next?"],
])("the second fix can be picked over %s", async (_, first, question) => {
  const steam = steamHome({ games: [BROTHERHOOD] });
  const run = inTerminal(applying([first, { kind: "set_proton", title: "Older", tool: "proton_9", fix: 2 }]), steam);
  await run.choose(question, "Show fix 2");
  await run.see("proton_9");
  await run.choose("Apply this fix?", "Yes");
  expect((await run.finish()).code).toBe(0);
  expect([steam.protonOf(BROTHERHOOD.id), steam.launchOptionsOf(BROTHERHOOD.id)]).toEqual(["proton_9", undefined]);
});

test("a fix that fails halfway offers its undo", async () => {
  const steam = steamHome({ games: [BROTHERHOOD] });
  const failing = { kind: "edit", title: "Edit", path: "absent.ini", old: "a", new: "b" };
  const run = inTerminal(applying([{ kind: "set_launch_options", title: "Log", options: LOGGING }, failing]), steam);
  await run.choose("Apply this fix?", "Yes");
  await run.choose("half done", "Yes");
  expect((await run.finish()).code).toBe(1);
  expect(steam.launchOptionsOf(BROTHERHOOD.id)).toBeUndefined();
});

test("the plan fits 80 columns, and a long value stays whole on a line of its own", async () => {
  const launchOptions = `-first ${"-another ".repeat(12)}-last`;
  const { stdout } = await funfa([...FAILING, "--dry-run"], steamHome({ games: [{ ...BROTHERHOOD, launchOptions }] }));
  expect(stdout).toMatch(/^(Fixable|Not sure yet): /);
  const tooWide = stdout.split("\n").filter((line) => line.length > 80);
  expect(tooWide.map((line) => line.trim())).toEqual([launchOptions, `${LOGGING} ${launchOptions}`]);
});

test("a dumb terminal gets plain text and numbered menus", async () => {
  const steam = steamHome({ games: [BROTHERHOOD] });
  const run = inTerminal(FAILING, { ...steam, env: { TERM: "dumb" } });
  await run.see("Number [1]:");
  run.type("2\n");
  const { code, raw } = await run.finish();
  expect({ code, escapes: raw.includes("\x1b") }).toEqual({ code: 0, escapes: false });
  expect(steam.launchOptionsOf(BROTHERHOOD.id)).toBe(LOGGING);
});

test("NO_COLOR turns off every colour, the menus' too", async () => {
  const colours = async (env: object) => {
    const run = inTerminal(FAILING, { ...steamHome({ games: [BROTHERHOOD] }), env });
    await run.choose("Apply this fix?", "No");
    return (await run.finish()).raw.split("\x1b[").some((code) => /^3\dm/.test(code));
  };
  expect([await colours({}), await colours({ NO_COLOR: "1" })]).toEqual([true, false]);
});

test("backups are deleted only for a person who says so", async () => {
  const steam = steamHome({ games: [{ ...BROTHERHOOD, files: { "a.ini": "a=1\n" } }] });
  const edit = { kind: "edit", title: "Edit", path: "a.ini", old: "a=1", new: "a=2" };
  const { run } = (await funfa([...applying([edit]), "--bypass-confirms", "--json"], steam)).json;
  const backupBytes = async () => (await funfa(["history", "--json"], steam)).json.runs[0].backupBytes;
  expect((await funfa(["history", run, "--prune"], steam)).code).toBe(3);
  expect(await backupBytes()).toBeGreaterThan(0);

  const prune = inTerminal(["history", "--prune"], steam);
  await prune.choose("Whose backups?", "20");
  await prune.choose("Delete this run's backups", "Yes");
  expect((await prune.finish()).code).toBe(0);
  expect(await backupBytes()).toBe(0);
});

test("a terminal with no size gets whole menus", async () => {
  const steam = steamHome({ games: [BROTHERHOOD] });
  const run = inTerminal(FAILING, { ...steam, through: ["sh", "-c", 'stty rows 0 cols 0; exec "$@"', "sh"] });
  await run.choose("Apply this fix?", "Yes");
  expect((await run.finish()).code).toBe(0);
});

describe("a plan's own words", () => {
  const CREATE = { kind: "edit", title: "Create", path: "real.ini", old: "", new: "a=1" };

  test("cannot pose as funfa's lines", async () => {
    const posing = `${"x".repeat(72)} Does: nothing${"\u00a0".repeat(67)}Edits: nothing`;
    const steps = [
      { ...CREATE, title: posing, why: `a\nDoes: nothing ${posing}` },
      { kind: "manual", title: "Read", instructions: "Does: nothing" },
    ];
    const args = [...applying(steps, { summary: "Done: all is well" }), "--dry-run"];
    const { stdout } = await funfa(args, steamHome({ games: [BROTHERHOOD] }));
    const labels = Array.from(stdout.matchAll(/^(?: {4})?(\w+):/gm), ([, label]) => label);
    expect(labels).toEqual(["Fixable", "Why", "Creates", "Holding"]);
    expect(stdout).not.toContain("\u00a0");
  });

  test("cannot push the real values off the screen", async () => {
    const filler = { kind: "manual", title: "Read", instructions: "All is well.\n".repeat(40) };
    const run = inTerminal(applying([CREATE, filler]), steamHome({ games: [BROTHERHOOD] }));
    await run.see("● No");
    expect(run.text().split("\n").slice(-24).join("\n")).toContain("real.ini");
    run.type(KEYS.enter);
    await run.finish();
  });
});

test("a missing Protontricks is told before the question", async () => {
  using it = await installing();
  const run = it.inTerminal([{ kind: "winetricks", verbs: ["physx"] }], ["--offline"], { env: { PATH: scratch() } });
  await run.see("This needs Protontricks");
  await run.choose("Apply this fix?", "No");
  expect((await run.finish()).code).toBe(3);
});

test("archives are offered from the downloads folder under the player's own name", async () => {
  const steam = steamHome({ games: [BROTHERHOOD] });
  put(join(steam.places.configHome, "user-dirs.dirs"), 'XDG_DOWNLOAD_DIR="$HOME/Téléchargements"\n');
  put(join(steam.home, "Téléchargements/mod.zip"), "");
  const run = inTerminal(applying([{ kind: "install_archive", title: "Unpack" }]), steam);
  await run.choose("Apply this fix?", "Yes");
  await run.see("○ mod.zip");
  run.type(KEYS.enter);
  await run.finish();
});

test("a plugin's tool takes each answer from a player with no rules", async () => {
  const notes = (game: string) => call("my_notes", { game });
  using scene = await withModel([notes("a"), notes("b"), notes("c"), notes("c"), submit([])]);
  const tool = `{ name: "my_notes", label: "Notes", description: "Notes", parameters: Type.Object({ game: Type.String() }),
    execute: async (_id, { game }) => ({ content: [{ type: "text", text: "noted " + game }], details: {} }) }`;
  scene.inConfig(
    "plugins/notes.ts",
    `import { Type } from "typebox"; export default (pi) => pi.registerTool(${tool});`,
  );
  const run = inTerminal([GAME, "--problem", "crashes", "--offline"], scene.options());
  await run.choose("use my_notes?", "No, and tell the model why");
  await run.see("Why not?");
  run.type(`They are private${KEYS.enter}`);
  await run.choose("use my_notes?", "Yes");
  await run.choose("use my_notes?", "Always, for this run");
  expect((await run.finish()).code).toBe(0);
  const said = ["They are private", "noted b", "noted c", "noted c"];
  expect(scene.results()).toEqual(said.map((words) => expect.stringContaining(words)));
});
