import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";
import manifest from "../../../package.json";
import { ACCOUNT, BROTHERHOOD, steamHome } from "../../../packages/launchers/test/support/steam-home.ts";
import { put, scratch } from "../../../packages/plan/test/support/scratch.ts";
import { COMMAND_NAMES } from "../src/command-table.ts";
import { binary, funfa, isolation, repository } from "./support/funfa.ts";

const LOGGING = { kind: "set_launch_options", title: "Log", options: "PROTON_LOG=1 %command%" };
const planFile = (steps: object[], extra = {}) =>
  put(join(scratch(), "plan.json"), JSON.stringify({ version: 1, game: { id: BROTHERHOOD.id }, steps, ...extra }));

describe("usage", () => {
  const home = scratch();

  test("--version", async () => {
    expect((await funfa(["--version"], { home })).stdout).toBe(`${manifest.version}\n`);
  });

  test.each(COMMAND_NAMES)("%s has help that fits 80 columns, and is in the manual", async (name) => {
    const { code, stdout } = await funfa([name, "--help"], { home });
    expect(code).toBe(0);
    expect(stdout).toStartWith(`Usage: funfa ${name}`);
    expect(stdout.split("\n").filter((line) => line.length > 80)).toEqual([]);
    expect(readFileSync(join(repository, "docs/commands.md"), "utf8")).toContain(`funfa ${name}`);
  });

  test.each([
    [["portal", "--dryrun"], "no option --dryrun"],
    [["list", "--dry-run"], "no option --dry-run"],
    [["portal", "--problem", "--dry-run"], "--problem needs a value"],
    [["portal", "--bypass-confirms=false"], "takes no value"],
    [["apply"], "Usage: funfa apply"],
    [["apply", "nowhere.json"], "nowhere.json: it does not exist"],
    [["apply", "/dev/zero"], "is a device"],
    [["permissions", "check", "bash", "--headless"], "Usage: funfa permissions check"],
    [["permissions", "grant", "a", "b"], "Usage: funfa permissions check"],
    [["login"], "needs a terminal"],
    [[], "Which game?"],
  ])("%j exits 2", async (args, cause) => {
    const { code, json, stderr } = await funfa([...args, "--json", "--offline"], { home });
    expect({ code, error: json.error.code }).toEqual({ code: 2, error: "usage" });
    expect(json.error.message).toContain(cause);
    expect(stderr).not.toContain("    at ");
  });

  test("`help` is --help, unless it starts a game's name", async () => {
    expect((await funfa(["help"], { home })).stdout).toStartWith("funfa gets a game running");
    expect((await funfa(["help", "undo"], { home })).stdout).toStartWith("Usage: funfa undo");
    expect((await funfa(["help", "wanted", "--json", "--offline"], { home })).json.game.name).toBe("help wanted");
  });

  test.each([
    ["-novid", "ask"],
    ["--skip-launcher", "ask"],
    ["-pf_tricks=x", "deny"],
  ])("the subject %s is no option", async (subject, action) => {
    const { json } = await funfa(["permissions", "check", "set_launch_options", subject, "--json"], { home });
    expect(json.action).toBe(action);
  });

  test("with no HOME and no account on record, it asks for HOME", async () => {
    const wrapper = isolation(["--unshare-user", "--uid", "43210"]);
    const { code, json } = await funfa(["list", "--json"], { home, wrapper, env: { HOME: undefined } });
    expect([code, json.error.message]).toEqual([2, expect.stringContaining("HOME is not set")]);
  });

  test.each(["list", "history", "doctor", "undo"])("%s stops at a broken configuration", async (command) => {
    const env = { FUNFA_CONFIG: put(join(scratch(), "config.jsonc"), '{ "permision": {} }') };
    const { code, json } = await funfa([command, "--json", "--offline"], { home, env });
    expect([code, json.error.code]).toEqual([2, "config"]);
  });

  test("--verbose adds the stack", async () => {
    expect((await funfa(["apply", "nowhere.json", "--verbose"], { home })).stderr).toContain(" at ");
  });
});

describe("finding the game", () => {
  const games = [
    { id: "1", name: "Hades II" },
    { id: "2", name: "Hades", installed: false },
    { id: "3", name: "Star Trek" },
    { id: "4", name: "Star Wars" },
    BROTHERHOOD,
  ];
  const { home } = steamHome({ games });
  const find = (...words: string[]) => funfa([...words, "--json", "--offline", "--dry-run"], { home });

  test("quotes are optional", async () => {
    expect((await find("assassins", "creed", "brotherhood")).json.game.id).toBe(BROTHERHOOD.id);
  });

  test("an exact title that is not installed beats a longer one that is, and says so", async () => {
    const { json, stderr } = await find("hades");
    expect(json.game).toMatchObject({ id: "2", installed: false });
    expect(stderr).toContain("If you meant Hades II");
  });

  test("several matches exit 2 and are listed", async () => {
    const { code, json } = await find("star");
    expect(code).toBe(2);
    expect(json.error.candidates.map((game) => game.id).sort()).toEqual(["3", "4"]);
  });

  test("no match exits 2", async () => {
    expect(await find("zork")).toMatchObject({ code: 2, json: { error: { code: "no_match" } } });
  });

  test("with no Steam, model or network it reports the machine, what it could not reach, and what to do", async () => {
    const options = { home: scratch(), env: { FUNFA_FAKE_HARDWARE: "steam-deck" } };
    const { code, json } = await funfa([BROTHERHOOD.name, "--json"], options);
    expect({ code, verdict: json.verdict, id: json.game.id }).toEqual({ code: 0, verdict: "unknown", id: null });
    const { stdout } = await funfa([BROTHERHOOD.name], options);
    for (const words of ["Steam Deck", "Not reached", "install Steam", "faked"]) expect(stdout).toContain(words);
  });
});

describe("a saved plan", () => {
  test("with nobody to ask it changes nothing and exits 3, and `apply RUN` does it later", async () => {
    const steam = steamHome({ games: [BROTHERHOOD] });
    const first = await funfa(["apply", planFile([LOGGING]), "--json", "--offline"], steam);
    expect({ code: first.code, status: first.json.steps[0].status }).toEqual({ code: 3, status: "denied" });
    expect(steam.launchOptionsOf(BROTHERHOOD.id)).toBeUndefined();

    const resume = () => funfa(["apply", first.json.run, "--json", "--offline", "--bypass-confirms"], steam);
    expect(await resume()).toMatchObject({ code: 0, json: { run: first.json.run, steps: [{ status: "applied" }] } });
    expect(steam.launchOptionsOf(BROTHERHOOD.id)).toBe(LOGGING.options);
    expect(await resume()).toMatchObject({ code: 0, json: { steps: [{ status: "applied" }] } });

    const { stdout } = await funfa(["history", first.json.run], steam);
    for (const words of [LOGGING.options, "Approved by: --bypass-confirms", "denied: "])
      expect(stdout).toContain(words);
  });

  test("funfa's own --json output is a plan file", async () => {
    const steam = steamHome({ games: [BROTHERHOOD] });
    const drafted = await funfa([BROTHERHOOD.id, "--problem", "crashes", "--dry-run", "--json", "--offline"], steam);
    const file = put(join(scratch(), "saved.json"), `\ufeff${drafted.stdout.replaceAll("\n", "\r\n")}`);
    expect((await funfa(["apply", file, "--bypass-confirms", "--offline"], steam)).code).toBe(0);
    expect(steam.launchOptionsOf(BROTHERHOOD.id)).toBe(LOGGING.options);
  });

  test("only the first fix is applied, now or on resuming", async () => {
    const steam = steamHome({ games: [BROTHERHOOD] });
    const file = planFile([LOGGING, { kind: "set_proton", title: "Older", tool: "proton_9", fix: 2 }]);
    const { json } = await funfa(["apply", file, "--bypass-confirms", "--json", "--offline"], steam);
    expect(json.steps.map((step) => step.status)).toEqual(["applied", "proposed"]);
    await funfa(["apply", json.run, "--bypass-confirms", "--offline"], steam);
    expect(steam.protonOf(BROTHERHOOD.id)).toBeUndefined();
  });

  test("one refused step stops the whole plan", async () => {
    const steam = steamHome({ games: [BROTHERHOOD] });
    const hostile = { kind: "download", title: "Get", url: "https://example.org/a.dll", path: "a.dll" };
    const { code, json } = await funfa(
      ["apply", planFile([LOGGING, hostile]), "--bypass-confirms", "--json", "--offline"],
      steam,
    );
    expect([code, ...json.steps.map((step) => step.status)]).toEqual([3, "proposed", "denied"]);
    expect(steam.launchOptionsOf(BROTHERHOOD.id)).toBeUndefined();
  });

  test("steps after a failure stay proposed, and the exit code is 1", async () => {
    const steam = steamHome({ games: [{ ...BROTHERHOOD, files: { "a.ini": "a=1" } }] });
    const failing = { kind: "edit", title: "Edit", path: "a.ini", old: "absent", new: "b" };
    const { code, json } = await funfa(
      ["apply", planFile([failing, LOGGING]), "--bypass-confirms", "--json", "--offline"],
      steam,
    );
    expect([code, ...json.steps.map((step) => step.status)]).toEqual([1, "failed", "proposed"]);
  });

  test("undo needs consent too, and --dry-run only shows it", async () => {
    const steam = steamHome({ games: [BROTHERHOOD] });
    await funfa(["apply", planFile([LOGGING]), "--bypass-confirms", "--offline"], steam);
    expect((await funfa(["undo"], steam)).code).toBe(3);
    expect((await funfa(["undo", "--dry-run"], steam)).stdout).toContain("Would take back");
    expect(steam.launchOptionsOf(BROTHERHOOD.id)).toBe(LOGGING.options);
    expect((await funfa(["undo", "--bypass-confirms"], steam)).code).toBe(0);
    expect((await funfa(["undo", "--bypass-confirms"], steam)).stdout).toContain("nothing to undo");
  });
});

describe("strangers' text", () => {
  const name = "Evil \x1b]0;title\x07 \u202egame \u009b2J";
  const steam = steamHome({ games: [{ id: "7", name, launchOptions: "-a\x1b[2J" }] });

  test.each([
    [["list"]],
    [["list", "--json"]],
    [["7", "--dry-run"]],
    [["doctor"]],
    [["report", "7"]],
    [["completions", "games"]],
  ])("cannot drive the terminal through %j", async (args) => {
    const { code, stdout, stderr } = await funfa([...args, "--offline"], steam);
    expect(code).toBe(0);
    expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  });

  test("JSON still holds the real name", async () => {
    expect((await funfa(["list", "--json"], steam)).json.games[0].name).toBe(name);
  });
});

test("a report names nobody, and its log text stays text", async () => {
  const steam = steamHome({ games: [{ ...BROTHERHOOD, launchOptions: "-user `id` @everyone" }] });
  const line = `err:module:import_dll Library mfc140u.dll (which is needed by L"Z:${steam.home.replaceAll("/", "\\\\")}\\\\a.exe") not found`;
  const log = put(join(steam.home, "game.log"), `${line} \`\`\` ${ACCOUNT.name} ${ACCOUNT.id64} ${steam.home}\n`);
  const { stdout } = await funfa(
    ["report", "brotherhood", "--log", log, "--problem", "<img src=x> [a](b) @team"],
    steam,
  );
  for (const secret of [ACCOUNT.name, ACCOUNT.id64, steam.home.split("/").at(-1)]) expect(stdout).not.toContain(secret);
  const html = Bun.markdown.html(stdout);
  expect(html).toMatch(/<pre><code[^>]*>err:module:import_dll Library mfc140u.dll[^<]*```[^<]*<\/code><\/pre>/);
  expect(html).toContain("<code>-user `id` @everyone</code>");
  expect(html).toContain("&lt;img src=x&gt; [a](b) <code>@team</code>");
  for (const heading of ["System", "Game", "Findings", "Logs"]) expect(html).toContain(`<h2>${heading}</h2>`);
});

test.each(["", '"', "'"])("bash completes game names after %j, and never runs one", async (quote) => {
  const odd = 'As $(touch ran) `touch ran` "it\'s"!';
  const { home } = steamHome({ games: [BROTHERHOOD, { id: "8", name: odd }] });
  const script = `source <(funfa completions bash); COMP_WORDS=(funfa "$0as"); COMP_CWORD=1; _funfa funfa as funfa
    for word in "\${COMPREPLY[@]}"; do eval "printf '%s\\n' $0$word$0"; done; ls`;
  const path = `${join(binary, "..")}:/usr/bin:/bin`;
  const lines = await $`bash -c ${script} ${quote}`.env({ HOME: home, PATH: path }).cwd(scratch()).text();
  expect(lines.trim().split("\n").sort()).toEqual([odd, BROTHERHOOD.name]);
});

test("a long listing reaches a slow reader whole", async () => {
  const games = Array.from({ length: 40 }, (_, at) => ({
    id: `${at + 1}`,
    name: `Game ${at}`,
    launchOptions: "-x ".repeat(1000),
  }));
  const { home } = steamHome({ games });
  const listing = await $`sh -c ${'"$0" list --json | (sleep 0.3; cat)'} ${binary}`
    .env({ HOME: home, PATH: "/usr/bin:/bin" })
    .json();
  expect(listing.games).toHaveLength(40);
});

test.each([
  ["<&- >&- 2>&-", 0, ""],
  ["2>/dev/full", 0, ""],
  [">/dev/full", 1, "Could not write the output: the drive is full."],
])("a change is finished with its streams at %s", async (redirection, exit, said) => {
  const steam = steamHome({ games: [BROTHERHOOD] });
  const through = ["sh", "-c", `exec "$@" ${redirection}`, "sh"];
  const args = ["apply", planFile([LOGGING]), "--bypass-confirms", "--offline"];
  const { code, stderr } = await funfa(args, { home: steam.home, through });
  expect([code, steam.launchOptionsOf(BROTHERHOOD.id)]).toEqual([exit, LOGGING.options]);
  expect(stderr).toContain(said);
});

test("a plugin's stray error still gives one JSON document, and no stack", async () => {
  const steam = steamHome({ games: [BROTHERHOOD] });
  const plugin = 'export default () => new Promise(() => setTimeout(() => { throw new Error("stray"); }));';
  put(join(steam.places.config, "plugins/stray.ts"), plugin);
  const { code, json, stderr } = await funfa([BROTHERHOOD.id, "--json", "--offline"], steam);
  expect([code, json.error.message]).toEqual([1, expect.stringContaining("stray")]);
  expect(stderr).not.toContain("    at ");
});
