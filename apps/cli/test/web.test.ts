import { afterEach, beforeEach, describe, expect, test } from "bun:test";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { call, scriptedModel, submit } from "../../../packages/agent/test/support/scripted-model.ts";
import { steamHome } from "../../../packages/launchers/test/support/steam-home.ts";
import { put, scratch } from "../../../packages/plan/test/support/scratch.ts";
import { hang, type Internet, startInternet } from "../../../packages/web/test/support/internet.ts";
import {
  ADDRESSES,
  DUMP_FOLDER,
  dumpOf,
  ON_GE,
  publishDump,
  reports,
  serveGame,
  todaysDump,
} from "../../../packages/web/test/support/services.ts";
import { funfa, inTerminal, start } from "./support/funfa.ts";

const GAME = { id: "4000000", name: "Example Game" };
const PLAN = [GAME.name, "--dry-run", "--json"];

let net: Internet;
let steam: ReturnType<typeof steamHome>;
beforeEach(async () => {
  net = await startInternet();
  steam = steamHome({ games: [GAME] });
  serveGame(net, GAME);
});
afterEach(() => net.stop());

const options = (env = {}) => ({ home: steam.home, env: { ...net.env, ...env } });
const run = (args: string[], env = {}) => funfa(args, options(env));
const configure = (config: object) => put(join(steam.places.config, "config.jsonc"), JSON.stringify(config));
const statuses = ({ sources }: { sources: { status: string }[] }) => [...new Set(sources.map(({ status }) => status))];

test("a plan cites every source, and the next one makes no request, online or off", async () => {
  const first = await run(PLAN);
  expect([first.code, statuses(first.json), first.json.sources.length]).toEqual([0, ["ok"], 7]);
  const connects = net.connects.length;
  for (const flags of [[], ["--offline"]]) {
    const { json } = await run([...PLAN, ...flags]);
    expect([statuses(json), json.summary]).toEqual([["cached"], first.json.summary]);
  }
  expect(net.connects).toHaveLength(connects);
  const { stdout } = await run([GAME.name, "--dry-run"]);
  expect(stdout).toContain("https://www.pcgamingwiki.com/wiki/Example_Game");
  expect(stdout).toContain("CC BY-NC-SA");
});

test("a player reads the sources' real names, in few lines", async () => {
  const text = async (env = {}) => (await run([GAME.name, "--dry-run"], env)).stdout.replace(/\s+/g, " ");
  net.serve(ADDRESSES.protonDb, () => new Response("", { status: 500 }));
  const partly = await text();
  expect(partly).toContain("From Steam's store, Valve's ratings https://store.steampowered.com/app/4000000");
  expect(partly).toContain("Not reached: ProtonDB (www.protondb.com answered with an error (HTTP 500)).");
  serveGame(net, GAME, { through: () => () => new Response("", { status: 500 }) });
  expect((await text({ XDG_CACHE_HOME: scratch() })).match(/Not reached/g)).toHaveLength(1);
});

test("a game that Steam never had is no match, with what is known of its anti-cheat", async () => {
  net.serve(ADDRESSES.antiCheat, [{ name: "Elsewhere", slug: "elsewhere", status: "Denied" }]);
  const { code, stderr } = await run(["elsewhere"]);
  expect([code, stderr]).toEqual([
    2,
    expect.stringMatching(/denied\.\s+https:\/\/areweanticheatyet.com\/game\/elsewhere/),
  ]);
});

test("with every source hanging there is still a plan, which claims nothing", async () => {
  serveGame(net, GAME, { through: () => hang });
  configure({ sourcesSeconds: 0.5 });
  const { code, json } = await run(PLAN);
  expect([code, statuses(json), json.verdict]).toEqual([0, ["unavailable"], "unknown"]);
});

test("a banned anti-cheat outranks a good tier, for a game that is only in the store", async () => {
  serveGame(net, GAME, { antiCheat: "Denied" });
  const { json } = await funfa([...PLAN, "--problem", "kicked from online matches"], { home: scratch(), env: net.env });
  expect(json).toMatchObject({ game: { id: GAME.id, installed: false }, verdict: "blocked" });
});

test("a shortcut is matched to its Steam app by title, and says so", async () => {
  steam = steamHome();
  steam.addShortcut({ name: GAME.name });
  const { json } = await run(PLAN);
  expect(json).toMatchObject({ game: { launcher: "shortcut" }, matchedApp: { id: GAME.id } });
});

test("doctor makes one request for the whole library", async () => {
  for (let at = 1; at <= 20; at++) steam.addGame({ id: String(5000 + at), name: `Game ${at}` });
  await run(["doctor", "--json"]);
  await run(["doctor", "--json"]);
  expect(net.requests.map(({ url }) => url)).toEqual([ADDRESSES.antiCheat]);
});

test("a player's webfetch deny keeps every source away", async () => {
  configure({ permission: { webfetch: "deny" } });
  expect(statuses((await run(PLAN)).json)).toEqual(["unavailable"]);
  expect(net.connects).toEqual([]);
});

test("a handheld gets DeckSettings' card, with its link", async () => {
  const { json } = await run([...PLAN, "--problem", "slow"], { FUNFA_FAKE_HARDWARE: "steam-deck" });
  const told = JSON.stringify([json.findings, json.steps]);
  expect(told).toContain("Crowd density: Low");
  expect(told).toContain("game-reports-steamos/issues/152");
});

describe("funfa update", () => {
  const entries = [...reports({ works: 3, fails: 8 }), ...reports({ works: 9, fails: 1, responses: ON_GE })];

  test("gives advice that then works offline", async () => {
    publishDump(net, todaysDump(), await dumpOf(entries));
    expect((await run(["update", "--json"])).json).toMatchObject({ reports: 21, changed: true });
    const { json } = await run([...PLAN, "--offline", "--problem", "will not start"]);
    expect(json.steps).toContainEqual(expect.objectContaining({ kind: "set_proton", tool: "GE-Proton" }));
    expect(JSON.stringify(json)).toContain("9 of 10 recent AMD reports on GE-Proton work; 3 of 11 on the default");
  });

  const OFFER = "Download other players' reports (";
  async function atTerminal(answer?: string) {
    const terminal = inTerminal([GAME.name, "--dry-run", "--problem", "will not start"], options());
    if (answer) await terminal.choose(OFFER, answer);
    return (await terminal.finish()).text;
  }

  test("is offered at a terminal, and a no is remembered", async () => {
    publishDump(net, todaysDump(), await dumpOf(entries));
    expect(await atTerminal("No")).toMatch(/reports \(\d+ (bytes|KB)\)/);
    expect(await atTerminal()).not.toContain(OFFER);
    expect(net.requests.filter(({ url }) => url.startsWith(DUMP_FOLDER))).toEqual([]);
  });

  test("a yes serves the very plan, and is asked for again only when the index is gone", async () => {
    publishDump(net, todaysDump(), await dumpOf(entries));
    expect(await atTerminal("Yes")).toContain("9 of 10 recent AMD reports");
    expect(await atTerminal()).not.toContain(OFFER);
    rmSync(steam.places.cache, { recursive: true });
    expect(await atTerminal("No")).toContain(OFFER);
  });

  test("a stale index is mentioned, and Ctrl-C in an update leaves it as it was", async () => {
    publishDump(net, "reports_jan1_2021.tar.gz", await dumpOf(entries));
    await run(["update"]);
    expect((await run(PLAN)).stderr).toContain("2021-01-01");
    const index = join(steam.places.cache, "reports.sqlite");
    const before = readFileSync(index);

    const archive = await dumpOf(entries);
    publishDump(net, todaysDump(), archive);
    const asked = Promise.withResolvers<void>();
    net.serve(DUMP_FOLDER, () => {
      asked.resolve();
      return new Response(new ReadableStream({ start: (stream) => stream.enqueue(archive.subarray(0, 200)) }));
    });
    const { child, done } = start(["update"], { ...options(), wrapper: [] });
    await asked.promise;
    await Bun.sleep(200);
    child.kill("SIGINT");
    expect((await done).code).toBe(130);
    expect(readFileSync(index)).toEqual(before);
    expect(readdirSync(steam.places.cache).sort()).toEqual(["reports.sqlite", "web"]);
  });
});

test("the model reads a page as Markdown and searches, from the binary alone", async () => {
  const url = "https://www.gamingonlinux.com/fix";
  const html = `<html><head><script type="application/ld+json">{PLANTED</script></head><body><nav>Menu</nav>
    <article><h2>The fix</h2><p>Set <code>PROTON_NO_ESYNC=1</code> and start it again.</p></article></body></html>`;
  net.serve(url, () => new Response(html, { headers: { "content-type": "text/html" } }));
  net.serve("https://api.parallel.ai/v1/search", { results: [{ url, title: "Found", excerpts: ["An excerpt."] }] });
  using model = scriptedModel([call("fetch_page", { url }), call("web_search", { query: "crash" }), submit([])]);
  const { code, stderr } = await run([...PLAN, "--problem", "crashes"], {
    ...model.env,
    PARALLEL_API_KEY: "synthetic-key",
  });
  expect(code).toBe(0);
  expect(stderr).not.toContain("PLANTED");
  expect(model.requests.at(-1)?.results).toEqual([
    expect.stringContaining("## The fix\n\nSet `PROTON_NO_ESYNC=1` and start it again."),
    expect.stringContaining("An excerpt."),
  ]);
});
