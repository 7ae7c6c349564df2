import { describe, expect, test } from "bun:test";
import { Effect } from "effect";
import { whyUnpinned } from "../src/floor/downloads.ts";
import { decisionsOf } from "../src/review-log.ts";
import { aGate, EVERYTHING, step } from "./support/gate.ts";

// These addresses are only judged as text: nothing here makes a request or resolves a name.
const { gate, action } = aGate({ permission: EVERYTHING });
const hop = (url, download = false, redirectedFrom = null, through = gate) =>
  through.checkHop(url, { download, redirectedFrom }).href;

describe("requests", () => {
  test.each([
    ...["http://example.org/", "file:///etc/passwd", "ftp://example.org/", "data:text/plain,a", "example.org", ""],
    ...["https://user:secret@example.org/", "https://example.org@example.net/", "https://example.org/a/..%2fb"],
    ...`localhost LOCALHOST. localhost.. a.localhost localhost.localdomain router printer.local db.internal nas.lan
      a.home.arpa ｌｏｃａｌｈｏｓｔ 127.0.0.1 127.1 2130706433 0x7f000001 0177.0.0.1 0x7f.1 127.0.0.1. １２７。０。０。１ %31%32%37.0.0.1 0
      0.0.0.0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 169.254.1.1 100.64.0.1 198.18.0.1 224.0.0.1 255.255.255.255
      [::1] [::] [::ffff:127.0.0.1] [::ffff:a00:1] [::127.0.0.1] [fe80::1] [fc00::1] [fd12::1] [fec0::1] [ff02::1]
      [64:ff9b::10.0.0.1] [64:ff9b:1::1] [2002:7f00:1::] [2001::1]`
      .split(/\s+/)
      .map((host) => `https://${host}/`),
    `https://example.org/${"a".repeat(9000)}`,
  ])("refuses %#: even under allow-everything", (url) => {
    expect(() => hop(url)).toThrow(expect.objectContaining({ code: "refused" }));
    expect(gate.judge({ surface: "webfetch", subject: url })).toMatchObject({ action: "deny", source: "floor" });
  });

  test.each(["example.org", "localhost.example.org", "172.32.0.1", "[2606:4700::1111]", "[64:ff9b::808:808]"])(
    "allows %s",
    (host) => expect(action("webfetch", `https://${host}/`)).toBe("allow"),
  );

  test("gives back the normalised address", () =>
    expect(hop("HTTPS://Example.ORG.:443/a/../b#part")).toBe("https://example.org/b"));
});

describe("resolving", () => {
  const resolve = (addresses) => {
    const { gate, places } = aGate({ lookup: async () => addresses });
    const found = Effect.runPromise(
      Effect.catch(gate.resolveHost("example.org"), (error) => Effect.succeed(error.code)),
    );
    return { found, places };
  };

  test("dials a public address, IPv4 first", async () =>
    expect(await resolve(["2606:4700::1", "93.184.216.34"]).found).toBe("93.184.216.34"));

  test.each([["127.0.0.1"], ["93.184.216.34", "192.168.0.2"], ["::ffff:10.0.0.1"], ["fe80::1%eth0"], ["junk"]])(
    "refuses and logs a name that leads to %s",
    async (...addresses) => {
      const { found, places } = resolve(addresses.filter((address) => typeof address === "string"));
      expect(await found).toBe("refused");
      expect(decisionsOf(places, "run-1")).toMatchObject([{ subject: "example.org", decision: "denied" }]);
    },
  );

  test("a name with no address is a network failure", async () => expect(await resolve([]).found).toBe("network"));
});

describe("downloads", () => {
  const releases = "https://github.com/doitsujin/dxvk/releases";
  const asset = `${releases}/download/v2.7/dxvk-2.7.tar.gz`;
  const cdn = "https://release-assets.githubusercontent.com/a/1?sig=2";

  test.each([asset, asset.replace("doitsujin/dxvk", "DoitSujin/DXVK"), `${releases}/latest/download/a.tar.gz`])(
    "allows %s",
    (url) => expect(hop(url, true)).toBe(url),
  );

  test.each([
    "https://github.com/stranger/dxvk/releases/download/v1/a.tar.gz",
    "https://github.com/doitsujin/dxvk-fork/releases/download/v1/a.tar.gz",
    "https://github.com/doitsujin/dxvk/archive/0123abc.tar.gz",
    "https://github.com/doitsujin/dxvk/files/1/attached.zip",
    `${releases}/download/../../../../stranger/x/releases/download/v1/a`,
    `${releases}/download/%2e%2e/%2e%2e/%2e%2e/%2e%2e/stranger/x/releases/download/v1/a`,
    `${releases}/download/..%2f..%2f..%2f..%2fstranger/a`,
    asset.replace("github.com", "github.com.example.org"),
    asset.replace("github.com", "github.com:8443"),
    `https://example.org/${asset}`,
    cdn,
  ])("refuses %s", (url) => {
    expect(() => hop(url, true)).toThrow();
    expect(gate.judgeStep({ step: step("download", { url, path: "a" }) }).source).toBe("floor");
  });

  test("an asset host is valid only as the target of an allowed URL", () => {
    expect(hop(cdn, true, asset)).toBe(cdn);
    expect(() => hop(cdn, true, "https://github.com/stranger/x/releases/download/v1/a")).toThrow("allow-list");
    expect(() => hop(cdn, true, cdn)).toThrow("allow-list");
    expect(() => hop("https://example.org/a", true, asset)).toThrow("allow-list");
    expect(() => hop(cdn.replace("https", "http"), true, asset)).toThrow("https");
  });

  test("the player's patterns add to the list, above the floor", () => {
    const own = aGate({ downloads: ["https://mods.example.org/fix/", "https://nas.lan/*"] }).gate;
    expect(hop("https://mods.example.org/fix/a.zip", true, null, own)).toEndWith("a.zip");
    expect(() => hop("https://mods.example.org/fixes/a.zip", true, null, own)).toThrow("allow-list");
    expect(() => hop("https://nas.lan/a.zip", true, null, own)).toThrow("private network");
  });

  test("a pattern must name one publisher", () => {
    const loose = [
      "*",
      "https://*",
      "https://*.org/*",
      "http://a.org/*",
      "https://github.com/*",
      "https://github.com/L*/*",
    ];
    expect([...loose, "https://objects.githubusercontent.com/a/*"].filter((pattern) => !whyUnpinned(pattern))).toEqual(
      [],
    );
    expect(["https://*.example.org/*", "https://github.com/Lyall/*"].map(whyUnpinned)).toEqual([null, null]);
  });

  test("an argv that holds a URL is pointed to download", () => {
    const judge = (...argv) => gate.judgeStep({ step: step("apply_command", { argv, writes: [] }) });
    expect(judge("curl", "--url=HTTPS://example.org/a").reason).toContain("download step");
    expect(judge("touch", "a").action).toBe("allow");
  });
});
