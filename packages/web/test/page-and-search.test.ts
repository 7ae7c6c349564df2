import { afterEach, beforeEach, describe, expect, spyOn, test } from "bun:test";
import { PAGE_CHARACTERS } from "../src/page.ts";
import { readable } from "../src/readable.ts";
import { type Internet, redirectTo, startInternet } from "./support/internet.ts";
import { failureOf, run, testWeb } from "./support/test-web.ts";

const PAGE = "https://www.gamingonlinux.com/post";
const SEARCH = "https://api.parallel.ai/v1/search";

let net: Internet;
beforeEach(async () => {
  net = await startInternet();
});
afterEach(() => net.stop());

describe("fetchPage", () => {
  const serve = (body: string | Uint8Array, type = "text/html") =>
    net.serve(PAGE, () => new Response(body, { headers: { "content-type": type } }));

  test("keeps the article, with its options and paths as written", async () => {
    const prose =
      "<p>The game closes at once on some machines, and this has helped most of the people who tried.</p>".repeat(4);
    serve(`<html><head><title>A fix</title><style>p{}</style></head><body><nav><a href="/">Home</a></nav><article>${prose}
      <h2>Steps</h2><p>Set PROTON_USE_WINED3D=1 in C:\\Games &amp; see <a href="/more">more</a>.</p><script>alert(1)</script>
      </article><footer>Cookies</footer></body></html>`);
    const { text } = await run(testWeb(net).fetchPage(PAGE, 1));
    expect(text).toStartWith("# A fix\n\nThe game closes");
    expect(text).toEndWith(
      "## Steps\n\nSet PROTON_USE_WINED3D=1 in C:\\Games & see [more](https://www.gamingonlinux.com/more).",
    );
  });

  test("pages lose nothing, and there is none past the last", async () => {
    const lines = Array.from({ length: 3000 }, (_, at) => `line ${at}`).join("\n");
    serve(lines, "text/plain");
    const web = testWeb(net);
    const texts = [];
    for (const page of [1, 2, 3]) texts.push((await run(web.fetchPage(PAGE, page))).text);
    expect(texts.join("")).toBe(lines);
    expect(Math.max(...texts.map((text) => text.length))).toBeLessThanOrEqual(PAGE_CHARACTERS);
    expect((await failureOf(web.fetchPage(PAGE, 4))).message).toBe("There is no page 4: it has 3 pages.");
  });

  test.each([
    [new Uint8Array(9), "application/zip", "holds a file"],
    ["a".repeat(5 << 20), "text/plain", "more than the 4 MB"],
    ['<html><body><div id="app"></div></body></html>', "text/html", "no text"],
  ])("explains what it cannot read (%#)", async (body, type, message) => {
    serve(body, type);
    expect((await failureOf(testWeb(net).fetchPage(PAGE, 1))).message).toContain(message);
  });

  test("a page that would take minutes is given up", () => {
    expect(() => readable("<div>a b c ".repeat(5000), PAGE, 0.2)).toThrow("too tangled");
  });

  test.each([
    "https://www.reddit.com/r/a/comments/1/b/",
    "https://www.youtube.com/watch?v=1",
    "https://x.com/a/status/1",
  ])("reading %s makes no request and prints nothing", async (url) => {
    using fetched = spyOn(globalThis, "fetch").mockRejectedValue(new Error("no request is allowed"));
    using printed = spyOn(console, "error");
    readable('<html><head><script type="application/ld+json">{\x1b[2J</script></head><body></body></html>', url);
    await Bun.sleep(10);
    expect([fetched.mock.calls, printed.mock.calls]).toEqual([[], []]);
  });
});

describe("search", () => {
  const search = (key = "synthetic-key") => testWeb(net, { env: { PARALLEL_API_KEY: key } }).search("game crash");
  const results = [{ url: "https://example.com/a", title: null, excerpts: ["x".repeat(9000)] }, { odd: true }];

  test("gives bounded results", async () => {
    net.serve(SEARCH, { results });
    expect(await run(search())).toEqual([
      { url: "https://example.com/a", title: "", excerpts: [`${"x".repeat(699)}…`] },
    ]);
    expect(net.requests).toMatchObject([{ method: "POST", headers: { "x-api-key": "synthetic-key" } }]);
    expect(JSON.parse(net.requests[0].body).search_queries).toEqual(["game crash"]);
    expect(Object.keys(net.requests[0].headers).filter((name) => name.startsWith("x-"))).toEqual(["x-api-key"]);
  });

  test("PARALLEL_BASE_URL moves the service, within the floor", async () => {
    const at = (PARALLEL_BASE_URL: string) =>
      testWeb(net, { env: { PARALLEL_API_KEY: "synthetic-key", PARALLEL_BASE_URL } }).search("game crash");
    for (const refused of [net.env.HTTPS_PROXY, "search.example.com"]) {
      expect((await failureOf(at(refused))).message).toContain("PARALLEL_BASE_URL");
    }
    expect(net.connects).toEqual([]);
    net.serve("https://search.example.com/v1/search", { results });
    expect(await run(at("https://search.example.com"))).toHaveLength(1);
  });

  test("tries again after an outage and a short limit", async () => {
    const replies = [
      new Response("", { status: 500 }),
      new Response("", { status: 429, headers: { "retry-after": "1" } }),
    ];
    net.serve(SEARCH, () => replies.shift() ?? Response.json({ results }));
    expect(await run(search())).toHaveLength(1);
  });

  test.each([
    [401, "did not accept the key", 1],
    [402, "balance is empty", 1],
    [429, "Try again in 60 seconds", 1],
    [200, "does not understand", 1],
    [500, "HTTP 500", 3],
  ])("a %d is explained as %s after %d tries", async (status, message, tries) => {
    net.serve(SEARCH, () => Response.json({ error: { message: "synthetic-key" } }, { status }));
    const error = await failureOf(search());
    expect(error.message).toContain(message);
    expect(error.message).not.toContain("synthetic-key");
    expect(net.requests).toHaveLength(tries);
  });

  test("with no key it points to fetch_page, and the key follows no redirect", async () => {
    expect((await failureOf(search(""))).message).toContain("fetch_page");
    net.serve(SEARCH, redirectTo("https://elsewhere.example.com/"));
    await failureOf(search());
    expect(net.connects).toEqual(["api.parallel.ai:443"]);
  });
});
