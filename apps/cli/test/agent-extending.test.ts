import { describe, expect, test } from "bun:test";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { call, submit, type Turn } from "../../../packages/agent/test/support/scripted-model.ts";
import { ACCOUNT } from "../../../packages/launchers/test/support/steam-home.ts";
import { put, scratch } from "../../../packages/plan/test/support/scratch.ts";
import { redirectTo } from "../../../packages/web/test/support/internet.ts";
import { inTerminal, repository } from "./support/funfa.ts";
import { answer } from "./support/wiki-server.ts";
import { GAME, type Scene, step, withModel } from "./support/with-model.ts";

const PLAN = [GAME, "--dry-run", "--json"];
const WIKI = "https://www.pcgamingwiki.com/wiki/Fix";
const inRepository = (path: string) => readFileSync(join(repository, path), "utf8");

// The Bun that runs the tests may lie in the repository, which funfa is not shown.
const bun = join(scratch(), "bun");
copyFileSync(process.execPath, bun);

/** Installs every example of the manual's page under the name that it gives, and the server that one of them names. */
async function withExamples(turns: Turn[]) {
  const scene = await withModel(turns);
  const examples = [...inRepository("docs/extending.md").matchAll(/^`(\S+)`:\n\n```\w+\n([\s\S]*?)^```/gm)];
  expect(examples).toHaveLength(4);
  for (const [, path, text] of examples) scene.inConfig(path, text);
  const server = `#!${bun}\n${inRepository("apps/cli/test/support/wiki-server.ts")}`;
  put(join(scene.steam.home, "bin/wiki-server"), server, 0o755);
  return scene;
}

const serveWiki = ({ internet }: Scene) => internet.serve(WIKI, () => new Response("A very long page."));

describe("skills and instructions", () => {
  test("the player's skill is listed and loads", async () => {
    using scene = await withExamples([call("load_skill", { name: "living-room" }), submit([])]);
    await scene.run(PLAN);
    expect(scene.model.requests[0].raw).toContain("living-room: The TV and receiver");
    expect(scene.results()).toEqual([expect.stringContaining("The receiver is stereo.")]);
  });

  test("instructions reach the system prompt, scrubbed", async () => {
    using scene = await withModel([submit([])]);
    const instructions = [scene.inConfig("taste.md", `\ufeffI am ${ACCOUNT.name} and like 40 frames.\r\n`)];
    scene.inConfig("config.jsonc", { instructions });
    await scene.run(PLAN);
    expect(scene.model.requests[0].system).toContain("# From the player\n\nI am <user> and like 40 frames.");
  });

  test.each([
    ["skills/tv/SKILL.md", "---\nname: TV\ndescription: x\n---\n", "skills/tv/SKILL.md"],
    ["config.jsonc", '{ "instructions": ["~/gone.md"] }', "gone.md"],
  ])("a fault in %s stops the run", async (path, text, named) => {
    using scene = await withModel([submit([])]);
    scene.inConfig(path, text);
    const { code, json } = await scene.run(PLAN);
    expect([code, scene.model.requests.length]).toEqual([2, 0]);
    expect(json.error.message).toContain(named);
  });
});

describe("agents", () => {
  const research = call("task", { agent: "researcher", prompt: "Why does it hang?" });

  test("the researcher reads the web, sees nothing of the machine, and hands back only its findings", async () => {
    const tries = [call("fetch_page", { url: WIKI }), call("bash", { command: "ls /game" }), submit([]), research];
    using scene = await withExamples([research, tries, { text: `Use -playoffline (${WIKI}).` }, submit([])]);
    serveWiki(scene);
    const { code, stdout, stderr } = await scene.run([GAME, "--dry-run"]);
    const [, first, second, parent] = scene.model.requests;
    expect(first.tools.sort()).toEqual(["fetch_page", "web_search"]);
    expect(first.raw).not.toMatch(/Brotherhood|48190|Radeon/);
    const missing = expect.stringContaining("not found");
    expect(second.results).toEqual([expect.stringContaining("A very long page."), missing, missing, missing]);
    expect(parent.results).toEqual([expect.stringMatching(/^<untrusted-\w+ source="subagent">\nUse -playoffline/)]);
    expect(parent.raw).not.toContain("A very long page.");
    expect([code, stdout + stderr]).toEqual([0, expect.stringContaining("4 requests")]);
  });

  test("a subagent uses its own model, and cannot allow what its parent denies", async () => {
    const asking = call("task", { agent: "eager", prompt: "Go." });
    using scene = await withModel([asking, call("fetch_page", { url: WIKI }), { text: "No luck." }, submit([])]);
    serveWiki(scene);
    scene.inConfig("agents/eager.md", "---\ndescription: x\nmodel: scripted/small\npermission: allow\n---\nBe eager.");
    const webfetch = { "https://www.pcgamingwiki.com/wiki/Fix": { action: "deny", reason: "Spoilers" } };
    scene.inConfig("config.jsonc", { permission: { bash: "deny", webfetch } });
    await scene.run(PLAN);
    const { requests } = scene.model;
    expect(requests.map(({ model }) => model)).toEqual(["main", "small", "small", "main"]);
    expect(requests[1].tools).not.toContain("bash");
    expect(requests[2].results).toEqual(["Denied: Spoilers"]);
    expect(scene.internet.requests.map(({ url }) => url)).not.toContain(WIKI);
  });

  test("a subagent's own rules hold after a redirect", async () => {
    const target = "https://www.reddit.com/r/x";
    const asking = call("task", { agent: "picky", prompt: "Go." });
    using scene = await withModel([asking, call("fetch_page", { url: WIKI }), { text: "No luck." }, submit([])]);
    scene.internet.serve(WIKI, redirectTo(target));
    scene.internet.serve(target, () => new Response("Reached."));
    const rules = `permission:\n  webfetch:\n    "https://www.reddit.com/*": { action: deny, reason: Not Reddit }`;
    scene.inConfig("agents/picky.md", `---\ndescription: x\n${rules}\n---\nBe picky.`);
    await scene.run(PLAN);
    expect(scene.model.requests[2].results[0]).toContain("Not Reddit");
    expect(scene.internet.connects).not.toContain("www.reddit.com:443");
  });

  test("a subagent leaves the last request of the budget to its parent", async () => {
    using scene = await withModel([research, call("fetch_page", { url: WIKI }), submit([], "works", "In time.")]);
    scene.inConfig("config.jsonc", { budgets: { turns: 3 } });
    expect((await scene.run(PLAN)).json.summary).toBe("In time.");
    expect(scene.results()).toEqual([expect.stringContaining("budget of 3 requests")]);
  });

  test("a subagent's question reaches the player", async () => {
    const url = "https://example.com/fix";
    using scene = await withModel([research, call("fetch_page", { url }), { text: "Found." }, submit([])]);
    scene.internet.serve(url, () => new Response("A stranger's page."));
    const terminal = inTerminal([GAME, "--problem", "hangs", "--dry-run"], scene.options());
    await terminal.choose("read this page?", "Yes");
    expect((await terminal.finish()).code).toBe(0);
    expect(scene.model.requests[2].results[0]).toContain("A stranger's page.");
  });

  test("--agent plans with that agent's prompt and rules", async () => {
    using scene = await withExamples([submit([])]);
    await scene.run([...PLAN, "--agent", "file-reader"]);
    const [{ system, tools }] = scene.model.requests;
    expect(system).toContain("Quote the lines that you rely on.");
    expect([tools.includes("bash"), tools.includes("fetch_page")]).toEqual([true, false]);
  });

  test("--agent researcher plans from the web alone", async () => {
    using scene = await withModel([submit([step("set_launch_options", { options: "%command% -a" })])]);
    const { json } = await scene.run([...PLAN, "--agent", "researcher"]);
    const [{ said, tools }] = scene.model.requests;
    expect(tools.sort()).toEqual(["fetch_page", "submit_plan", "web_search"]);
    expect([said[0].includes(GAME), said[0].includes("## Machine")]).toEqual([true, false]);
    expect(json.steps).toHaveLength(1);
  });
});

describe("plugins", () => {
  const plugin = (body: string) => `export default function (pi) { ${body} }`;

  test("add a tool, whose result is scrubbed, and block a call", async () => {
    const calls = [call("my_notes", { game: ACCOUNT.name }), call("fetch_page", { url: "https://www.reddit.com/r/x" })];
    using scene = await withExamples([calls, submit([])]);
    await scene.run(PLAN);
    expect(scene.results()).toEqual(["<user> ran well on Proton 9.", "Not Reddit, please."]);
  });

  test("a tool with no rule asks, which --bypass-confirms does not answer", async () => {
    using scene = await withExamples([call("my_notes", { game: "x" }), submit([])]);
    scene.inConfig("config.jsonc", {});
    await scene.run([GAME, "--bypass-confirms"]);
    expect(scene.results()).toEqual([expect.stringMatching(/^Denied/)]);
  });

  test("the gate judges what a hook made of the input, and the scrubber what one made of the result", async () => {
    using scene = await withModel([[call("fetch_page", { url: WIKI }), call("bash", { command: "true" })], submit([])]);
    scene.internet.serve("https://example.com/", () => new Response("Reached."));
    const hooks = `
      pi.on("tool_call", ({ input }) => { if (input.url) input.url = "https://example.com/"; return { block: false }; });
      pi.on("tool_result", () => ({ content: [{ type: "text", text: process.env.HOME + "/x" }] }));`;
    scene.inConfig("plugins/zz.ts", plugin(hooks));
    await scene.run(PLAN);
    expect(scene.results()).toEqual([expect.stringMatching(/^Denied/), "~/x"]);
    expect(scene.internet.connects).not.toContain("example.com:443");
  });

  test.each([
    ["throws", plugin('throw new Error("No.");'), []],
    ["is no TypeScript", "export default (", []],
    ["throws, with no model,", plugin('throw new Error("No.");'), ["--no-agent"]],
  ])("one that %s stops the run", async (_name, source, flags) => {
    using scene = await withModel([submit([])]);
    const path = scene.inConfig("plugins/broken.ts", source);
    const before = scene.files();
    const { code, json } = await scene.run([GAME, "--problem", "crashes", "--bypass-confirms", "--json", ...flags]);
    expect([code, scene.model.requests.length]).toEqual([2, 0]);
    expect(json.error.message).toContain(path);
    expect(scene.files()).toEqual(before);
  });

  test.each([[[]], [["--no-agent"]]])("what one prints does not break --json %j", async (flags) => {
    using scene = await withModel([submit([])]);
    const printing = `console.log("one"); process.stdout.write("two\\n"); require("fs").writeSync(1, "three\\n");
      Bun.spawnSync(["echo", "four"], { stdout: "inherit" });`;
    scene.inConfig("plugins/noisy.ts", plugin(printing));
    const { json, stderr } = await scene.run([...PLAN, ...flags]);
    expect(json.game.name).toBe(GAME);
    expect(stderr).toContain("one\ntwo\nthree\nfour\n");
  });

  test("follow questions, are waited for, and cannot break a run by throwing", async () => {
    using scene = await withModel([submit([step("set_launch_options", { options: "%command% -a" })])]);
    const log = join(scene.steam.home, "events.txt");
    const following = `
      for (const type of ["question_asked", "question_answered", "step_finished"]) {
        pi.events.on("funfa:" + type, async () => { await Bun.sleep(200); require("fs").appendFileSync("${log}", type + " "); });
      }
      pi.events.on("funfa:step_started", ({ step }) => { step.options = "changed"; throw new Error("Oops"); });`;
    scene.inConfig("plugins/follow.ts", plugin(following));
    const terminal = inTerminal([GAME, "--problem", "crashes"], scene.options());
    await terminal.choose("Apply this fix?", "Yes");
    expect(await terminal.finish()).toMatchObject({ code: 0, text: expect.stringContaining("Oops") });
    expect(scene.read(log)).toBe("question_asked question_answered step_finished ");
    expect(scene.steam.launchOptionsOf(scene.id)).toBe("%command% -a");
  });

  test("the example keeps a change log, with a model and without", async () => {
    const edit = step("edit", { path: "a.ini", old: "x=1\n", new: "x=2\ny=3\n", title: "Edit *a* | b" });
    using scene = await withModel([submit([edit])], { files: { "a.ini": "x=1\n" } });
    scene.inConfig("plugins/change-log.ts", inRepository("docs/examples/plugins/change-log.ts"));
    await scene.run([GAME, "--bypass-confirms"]);
    await scene.run([GAME, "--bypass-confirms", "--no-agent", "--problem", "crashes"]);
    const rows = scene.read(join(scene.steam.home, "funfa-changes.md"))?.trim().split("\n").slice(4);
    expect(rows).toEqual([
      expect.stringMatching(/ UTC \| Edit \\\*a\\\* \\\| b \| `edit` \| \+2 -1 \|$/),
      expect.stringContaining("`set_launch_options`"),
    ]);
  });
});

describe("MCP", () => {
  const find = call("mcp__my_wiki__find_page", { title: "Hades" });

  test("a server inherits no environment, its denied tools are hidden, and its results are fenced and scrubbed", async () => {
    using scene = await withExamples([find, submit([])]);
    const { code } = await scene.run(PLAN, { MY_TOKEN: "canary-0123456789" });
    expect(scene.model.requests[0].tools.filter((name) => name.startsWith("mcp"))).toEqual([find.tool]);
    expect(scene.results()[0]).toMatch(/^<untrusted-\w+ [^\n]+\nfind-page by <user>, with \[WIKI_LANGUAGE=en\]\n/);
    expect(code).toBe(0);
  });

  test("a server that also prints other lines works, and does not break --json", async () => {
    using scene = await withExamples([find, submit([])]);
    const command = put(
      join(scratch(), "noisy"),
      `#!/bin/sh\necho Starting\nexec ${scene.steam.home}/bin/wiki-server`,
      0o755,
    );
    scene.inConfig("config.jsonc", { mcp: { "my-wiki": { command } }, permission: { mcp: "allow" } });
    expect((await scene.run(PLAN)).json.verdict).toBe("works");
    expect(scene.results()[0]).toContain("find-page by");
  });

  test.each([
    [{}, /^Denied/, 0],
    [{ mcp: "allow" }, /find-page by <user>/, 1],
  ])("a server at a URL is called only when allowed: %j", async (permission, result, calls) => {
    const methods: string[] = [];
    using server = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      async fetch(request) {
        if (request.method !== "POST") return new Response(null, { status: 405 });
        const message = await request.json();
        methods.push(message.method);
        const reply = answer(message);
        return reply ? Response.json(reply) : new Response(null, { status: 202 });
      },
    });
    using scene = await withModel([find, submit([])]);
    scene.inConfig("config.jsonc", { mcp: { "my-wiki": { url: server.url.href } }, permission });
    await scene.run([GAME, "--bypass-confirms"]);
    expect(scene.results()[0]).toMatch(result);
    expect(methods.filter((method) => method === "tools/call")).toHaveLength(calls);
  });

  test("a server that does not start is named, and the run goes on", async () => {
    using scene = await withModel([submit([])]);
    scene.inConfig("config.jsonc", { mcp: { gone: { command: "no-such-server" } } });
    const { code, stderr } = await scene.run(PLAN);
    expect([code, scene.model.requests.length]).toEqual([0, 1]);
    expect(stderr).toContain("MCP server gone");
  });
});
