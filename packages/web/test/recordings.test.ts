import { afterEach, beforeEach, describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { aGame } from "../../plan/test/support/dossier.ts";
import { noShared, shared } from "../../plan/test/support/shared.ts";
import { readArticle } from "../src/sources/wiki-article.ts";
import { type Internet, startInternet } from "./support/internet.ts";
import { ADDRESSES, publishDump } from "./support/services.ts";
import { communityOf, run, testWeb } from "./support/test-web.ts";

const recorded = (name: string) => readFileSync(shared("data/web", name));
const WIKI = `${ADDRESSES.wiki}?format=json&formatversion=2&action=`;

describe.skipIf(noShared)("recorded replies", () => {
  let net: Internet;
  const replay = (address: string, name: string) => net.serve(address, () => new Response(recorded(name)));
  const about = (id: string, name = "Any") => communityOf(testWeb(net), { game: aGame({ id, name }) });
  beforeEach(async () => {
    net = await startInternet();
  });
  afterEach(() => net.stop());

  test.each([
    ["1145360", ["deck verified", "steamos compatible"]],
    ["289070", ["deck playable", "steamos compatible"]],
    ["1085660", ["deck unsupported", "steamos unsupported"]],
    ["1000100", []],
    ["unknown-app", []],
  ])("Valve's rating of %s", async (name, ratings) => {
    replay(ADDRESSES.rating, `steam-deck-report-${name}.json`);
    const { community, statuses } = await about("1");
    expect(community.ratings.map(({ device, rating }) => `${device} ${rating}`)).toEqual(ratings);
    expect(statuses["valve-rating"]).toBe(ratings.length > 0 ? "ok" : "empty");
  });

  test.each(["1145360", "289070", "1085660", "1172470", "1000080"])("ProtonDB's summary of %s", async (id) => {
    replay(`${ADDRESSES.protonDb}${id}.json`, `protondb-summary-${id}.json`);
    const { tier, total, confidence, provisionalTier } = JSON.parse(String(recorded(`protondb-summary-${id}.json`)));
    const { protonDb } = (await about(id)).community;
    expect(protonDb).toMatchObject({ tier, total, confidence });
    expect(protonDb?.provisionalTier).toBe(provisionalTier);
    expect((await about("2")).statuses.protondb).toBe("empty");
  });

  test("the store's search and a game that it does not sell here", async () => {
    replay(ADDRESSES.search, "steam-storesearch-counter-strike.json");
    replay(ADDRESSES.details, "steam-appdetails-218640-unavailable.json");
    expect((await run(testWeb(net).searchStore("counter strike 2"))).games).toMatchObject([{ id: "730" }]);
    expect((await about("218640")).statuses["steam-store"]).toBe("empty");
  });

  test("AreWeAntiCheatYet answers a whole library with one request", async () => {
    replay(ADDRESSES.antiCheat, "awacy-games.json");
    const games = [
      aGame({ id: "1172470", name: "Apex Legends" }),
      aGame({ id: "736220", name: "Squad 44" }),
      aGame({ id: "961200", name: "Predecessor" }),
      aGame({ id: "heroic:Fortnite", launcher: "heroic", name: "Fortnite" }),
      aGame({ id: "999", name: "Apex Legends" }),
      aGame({ id: "1172470", launcher: "shortcut", name: "Notes" }),
    ];
    const { byId } = await run(testWeb(net).antiCheat(games));
    expect([...byId].map(([id, { status }]) => `${id} ${status}`)).toEqual([
      "1172470 Denied",
      "736220 Running",
      "961200 Supported",
      "heroic:Fortnite Denied",
    ]);
    expect(net.requests).toHaveLength(1);
  });

  test("AreWeAntiCheatYet's notes tell playing alone from playing online", async () => {
    replay(ADDRESSES.antiCheat, "awacy-games.json");
    const entries = JSON.parse(String(recorded("awacy-games.json")));
    const games = entries.map(({ name }: { name: string }) => aGame({ id: name, name, launcher: "lutris" }));
    const { byId } = await run(testWeb(net).antiCheat(games));
    expect(byId.size).toBe(new Set(games.map(({ id }: { id: string }) => id)).size);
    expect(byId.get("Halo: The Master Chief Collection")?.offlinePlay).toBe(true);
    expect(byId.get("Apex Legends")?.offlinePlay).toBe(false);
  });

  test("PCGamingWiki by app id, by title, with no page, and refusing", async () => {
    const wikitext = String(recorded("pcgw-elden-ring-issues-fixed-excerpt.wikitext"));
    replay(`${WIKI}idlookup`, "pcgw-idlookup-missing.json");
    replay(`${WIKI}idlookup&field=steamappid&value=1245620`, "pcgw-idlookup-1245620.json");
    replay(`${WIKI}query`, "pcgw-prefixsearch-elden-ring.json");
    net.serve(`${WIKI}parse&redirects=1&prop=wikitext|revid&page=Elden%20Ring`, {
      parse: { title: "Elden Ring", wikitext },
    });
    expect((await about("1245620")).community.wiki?.fixes).toHaveLength(4);
    const game = aGame({ id: "lutris:x", launcher: "lutris", name: "ELDEN RING" });
    expect((await communityOf(testWeb(net), { game })).community.wiki?.url).toEndWith("/wiki/Elden_Ring");
    expect((await about("3")).statuses.pcgamingwiki).toBe("empty");
    replay(`${WIKI}idlookup`, "pcgw-cargoquery-denied.json");
    expect((await about("3")).source("pcgamingwiki")).toMatchObject({
      status: "unavailable",
      note: "PCGamingWiki refused (permissiondenied)",
    });
  });

  test("real wikitext leaves no markup behind", () => {
    const { fixes } = readArticle(String(recorded("pcgw-elden-ring-issues-fixed-excerpt.wikitext")));
    expect(fixes[1].text).toEndWith(
      "Fix: Run the game in Borderless Windowed or see Modifications to remove the limitation",
    );
    expect(fixes[3].text).toContain("(Steam->Settings->In-game->Enable steam overlay [OFF])");
    expect(fixes.map(({ text }) => text).join("\n")).not.toMatch(/\{\{|\}\}|\[\[|date=/);
  });

  test.each([
    ["batman", "Running game with Intel integrated graphics"],
    ["cities-skylines", "Configuration file(s) location"],
  ])("the %s article becomes pages of Markdown", async (name, heading) => {
    const html = JSON.parse(String(recorded(`pcgw-parse-html-${name}.json`))).parse.text["*"];
    const url = "https://www.pcgamingwiki.com/wiki/Page";
    net.serve(url, () => new Response(html, { headers: { "content-type": "text/html" } }));
    const web = testWeb(net);
    const { pages } = await run(web.fetchPage(url, 1));
    const texts = await Promise.all(
      Array.from({ length: pages }, async (_, at) => (await run(web.fetchPage(url, at + 1))).text),
    );
    expect(texts.join("")).toContain(`### ${heading}`);
    expect(texts.join("")).not.toMatch(/<(div|table|span|td)\b/);
    expect(net.requests).toHaveLength(1);
  });

  test("the June 2020 dump is indexed whole", async () => {
    publishDump(net, "reports_jun1_2020.tar.gz", recorded("reports_jun1_2020.tar.gz"));
    const web = testWeb(net);
    expect(await run(web.updateReports())).toMatchObject({ reports: 22_508, stale: true, changed: true });
    const { reports } = (await communityOf(web, { game: aGame({ id: "582010" }) })).community;
    expect(reports?.advice.map(({ sentence }) => sentence)).toContainEqual(
      expect.stringMatching(/older AMD reports on GE-Proton/),
    );
    expect(reports?.notes).toHaveLength(4);
  });
});
