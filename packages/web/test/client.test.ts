import { afterEach, beforeEach, describe, expect, setSystemTime, test } from "bun:test";
import { Effect } from "effect";
import { scratch } from "../../plan/test/support/scratch.ts";
import { openCache } from "../src/cache.ts";
import { readText } from "../src/http/body.ts";
import { makeHttp } from "../src/http/client.ts";
import { proxyFor } from "../src/http/route.ts";
import {
  authorityFile,
  certificateFor,
  type Internet,
  publishRelease,
  redirectTo,
  startInternet,
} from "./support/internet.ts";
import { ADDRESSES, serveGame } from "./support/services.ts";
import { communityOf, downloaded, failureOf, run, testWeb } from "./support/test-web.ts";

const WIKI = "https://www.pcgamingwiki.com/wiki/A";
const LATEST = "https://api.github.com/repos/doitsujin/dxvk/releases/latest";
const DXVK = { repository: "doitsujin/dxvk", tag: "v3.0", assets: [{ name: "dxvk-3.0.tar.gz", content: "bytes" }] };

let net: Internet;
beforeEach(async () => {
  net = await startInternet();
});
afterEach(() => {
  net.stop();
  setSystemTime();
});

describe("redirects", () => {
  test.each(["http://www.protondb.com/", "https://127.0.0.1/", "https://192.168.1.1/", "file:///etc/hostname"])(
    "a hop to %s is refused before any connection",
    async (target) => {
      net.serve(WIKI, redirectTo(target));
      const web = testWeb(net, { rules: [["webfetch", "*", "allow"]], env: { NO_PROXY: "" } });
      expect((await failureOf(web.fetchPage(WIKI, 1))).code).toBe("refused");
      expect(net.connects).toEqual(["www.pcgamingwiki.com:443"]);
    },
  );

  test("a hop off the known sites needs a yes", async () => {
    net.serve(WIKI, redirectTo("https://blog.example.com/post"));
    net.serve("https://blog.example.com/", () => new Response("Hello"));
    expect((await failureOf(testWeb(net).fetchPage(WIKI, 1))).code).toBe("refused");
    expect(net.connects).not.toContain("blog.example.com:443");

    const approvers = [{ ask: () => Effect.succeed({ type: "once" as const, by: "a test" }) }];
    const page = await run(testWeb(net, { approvers }).fetchPage(WIKI, 1));
    expect(page).toEqual({ url: "https://blog.example.com/post", text: "Hello", pages: 1 });
  });

  test("a loop ends at the cap", async () => {
    net.serve(WIKI, redirectTo("/wiki/A"));
    expect((await failureOf(testWeb(net).fetchPage(WIKI, 1))).message).toContain("more than 5 times");
    expect(net.requests).toHaveLength(6);
  });
});

describe("GITHUB_TOKEN", () => {
  const env = { GITHUB_TOKEN: "ghp_synthetic\n" };
  const signed = () => net.requests.filter(({ headers }) => headers.authorization).map(({ url }) => url);

  test("goes to GitHub's API alone, for funfa's own requests", async () => {
    serveGame(net);
    const { assets } = publishRelease(net, DXVK);
    const web = testWeb(net, { env });
    await communityOf(web);
    await run(web.release("dxvk"));
    await run(downloaded(web, assets[0].browser_download_url));
    expect(signed()).toEqual(
      net.requests.map(({ url }) => url).filter((url) => url.startsWith("https://api.github.com/")),
    );
    expect(net.requests.find(({ url }) => url === LATEST)?.headers.authorization).toBe("Bearer ghp_synthetic");
  });

  test("never goes with an address that the model chose", async () => {
    net.serve("https://api.github.com/user", { login: "nobody" });
    await run(testWeb(net, { env }).fetchPage("https://api.github.com/user", 1));
    expect(signed()).toEqual([]);
  });

  test("is not sent again once a redirect has left the origin", async () => {
    net.serve(LATEST, redirectTo("https://elsewhere.example.com/"));
    net.serve("https://elsewhere.example.com/", redirectTo("https://api.github.com/user"));
    await failureOf(testWeb(net, { env }).release("dxvk"));
    expect(net.requests).toHaveLength(3);
    expect(signed()).toEqual([LATEST]);
  });

  test("an expired one does not stop an install", async () => {
    const release = publishRelease(net, DXVK);
    net.serve(LATEST, ({ headers }) => Response.json(release, { status: headers.has("authorization") ? 401 : 200 }));
    expect((await run(testWeb(net, { env }).release("dxvk"))).tag).toBe("v3.0");
  });
});

describe("rate limits", () => {
  const limited =
    (remaining: number, status: number, body: object = {}) =>
    () => {
      const reset = String(Math.floor(Date.now() / 1000) + 1800);
      return Response.json(body, {
        status,
        headers: { "x-ratelimit-remaining": String(remaining), "x-ratelimit-reset": reset },
      });
    };

  test("GitHub's names the time, holds for later runs, and then lifts", async () => {
    const home = scratch();
    net.serve(LATEST, limited(0, 403));
    const error = await failureOf(testWeb(net, { home }).release("dxvk"));
    expect(error.message).toMatch(/Try again in 30 minutes, at \d\d:\d\d\./);
    expect(error.next).toContain("GITHUB_TOKEN");

    publishRelease(net, DXVK);
    await failureOf(testWeb(net, { home }).release("dxvk"));
    expect(net.requests).toHaveLength(1);
    await run(testWeb(net, { home, env: { GITHUB_TOKEN: "t" } }).release("dxvk"));
    setSystemTime(Date.now() + 1801_000);
    expect((await run(testWeb(net, { home }).release("dxvk"))).tag).toBe("v3.0");
  });

  test("GitHub's last calls are kept for installing", async () => {
    const home = scratch();
    serveGame(net);
    const release = publishRelease(net, DXVK);
    net.serve(LATEST, limited(4, 200, release));
    await run(testWeb(net, { home }).release("dxvk"));
    expect((await communityOf(testWeb(net, { home }))).statuses["proton-tracker"]).toBe("unavailable");
    expect((await run(testWeb(net, { home }).release("dxvk"))).tag).toBe("v3.0");
  });

  test("a 429 keeps later runs away for as long as it asks", async () => {
    const home = scratch();
    net.serve(ADDRESSES.protonDb, () => new Response("", { status: 429, headers: { "retry-after": "600" } }));
    await communityOf(testWeb(net, { home }));
    setSystemTime(Date.now() + 300_000);
    expect((await communityOf(testWeb(net, { home }))).source("protondb")?.note).toContain("5 minutes");
    expect(net.requests).toHaveLength(1);
  });
});

describe("the player's rules", () => {
  test("a later catch-all does not hide a webfetch deny", async () => {
    serveGame(net);
    await communityOf(
      testWeb(net, {
        rules: [
          ["webfetch", "*", "deny"],
          ["*", "*", "deny"],
        ],
      }),
    );
    expect(net.connects).toEqual([]);
  });

  test("a webfetch deny stops that source alone", async () => {
    serveGame(net);
    const { source } = await communityOf(testWeb(net, { rules: [["webfetch", "https://www.protondb.com/*", "deny"]] }));
    expect(source("protondb")).toMatchObject({
      status: "unavailable",
      note: expect.stringContaining("config.jsonc denies"),
    });
    expect(source("pcgamingwiki")?.status).toBe("ok");
    expect(net.connects).not.toContain("www.protondb.com:443");
  });

  test.each([
    ["*", "deny"],
    ["webfetch", "ask"],
  ] as const)("%s: %s stops no source and no install, and asks nobody", async (surface, action) => {
    serveGame(net);
    publishRelease(net, DXVK);
    const web = testWeb(net, { rules: [[surface, "*", action]], approvers: [{ ask: () => Effect.die("asked") }] });
    expect(new Set(Object.values((await communityOf(web)).statuses))).toEqual(new Set(["ok"]));
    const { assets } = await run(web.release("dxvk"));
    expect(String(await run(downloaded(web, assets[0].url)))).toBe("bytes");
  });
});

test("offline, nothing connects", async () => {
  const web = testWeb(net, { offline: true, env: { PARALLEL_API_KEY: "k" } });
  const asset = "https://github.com/doitsujin/dxvk/releases/download/v1/a.tar.gz";
  for (const effect of [
    web.release("dxvk"),
    downloaded(web, asset),
    web.fetchPage(WIKI, 1),
    web.search("a"),
    web.updateReports(),
  ]) {
    expect((await failureOf<unknown, Error>(effect)).message).toContain("--offline");
  }
  expect(new Set(Object.values((await communityOf(web)).statuses))).toEqual(new Set(["unavailable"]));
  expect(net.connects).toEqual([]);
});

test("every request names funfa, and an untrusted certificate is an error", async () => {
  serveGame(net);
  await communityOf(testWeb(net));
  expect(net.requests.length).toBeGreaterThan(8);
  for (const { headers } of net.requests) expect(headers["user-agent"]).toMatch(/^funfa\/[\d.]+ \(.+; .+\)$/);
  const error = await failureOf(testWeb(net, { env: { NODE_EXTRA_CA_CERTS: "" } }).fetchPage(WIKI, 1));
  expect(error.message).toContain("certificate is not trusted");
});

test.each([
  [{ HTTPS_PROXY: "proxy:3128" }, "http://proxy:3128"],
  [{ https_proxy: "http://p", NO_PROXY: "db.com, example.org" }, "http://p"],
  [{ HTTPS_PROXY: "http://p", NO_PROXY: "localhost,.ProtonDB.com" }, null],
  [{ HTTPS_PROXY: "http://p", no_proxy: "www.protondb.com:443" }, null],
  [{ HTTPS_PROXY: "http://p", NO_PROXY: "*" }, null],
  [{ HTTP_PROXY: "http://p" }, null],
])("the proxy under %j is %p", (env, proxy) => {
  expect(proxyFor(new URL("https://www.protondb.com/"), env)).toBe(proxy);
});

test("without a proxy, the gate's address is dialled and the certificate must be the host's", async () => {
  const tls = certificateFor("site.example");
  using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    tls,
    fetch: ({ headers }) => new Response(headers.get("host")),
  });
  const gate = { ...testWeb(net).gate, resolveHost: () => Effect.succeed("127.0.0.1") };
  const http = makeHttp({
    env: { NODE_EXTRA_CA_CERTS: authorityFile() },
    gate,
    cache: openCache(scratch()),
    offline: false,
  });
  const get = (host: string) =>
    Effect.scoped(
      Effect.flatMap(http.open({ url: `https://${host}:${server.port}/`, purpose: "page" }), (reply) =>
        readText(reply, 99),
      ),
    );
  expect(await run(get("site.example"))).toBe(`site.example:${server.port}`);
  expect((await failureOf(get("other.example"))).message).toContain("certificate is not trusted");
});
