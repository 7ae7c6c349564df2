import { afterEach, beforeEach, describe, expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { Effect } from "effect";
import { noShared, shared } from "../../plan/test/support/shared.ts";
import { openCache } from "../src/cache.ts";
import { makeHttp } from "../src/http/client.ts";
import { download } from "../src/http/download.ts";
import {
  type Handler,
  type Internet,
  publishRelease,
  redirectTo,
  serveBytes,
  startInternet,
} from "./support/internet.ts";
import { downloaded, failureOf, run, testWeb } from "./support/test-web.ts";

const repository = "GloriousEggroll/proton-ge-custom";
const LATEST = `https://api.github.com/repos/${repository}/releases/latest`;
const content = randomBytes(300_000);

let net: Internet;
beforeEach(async () => {
  net = await startInternet();
});
afterEach(() => net.stop());

const publish = (serve?: Handler, digest?: string | null) =>
  publishRelease(net, { repository, tag: "GE-Proton11-7", assets: [{ name: "a.tar.gz", content, serve, digest }] })
    .assets[0].browser_download_url;

/** Sends the start of the file and loses the connection; later requests go to `next`. */
function droppedOnce(next: Handler): Handler {
  let first = true;
  return (request, url) => {
    if (!first) return next(request, url);
    first = false;
    const start = (stream: ReadableStreamDefaultController) => {
      stream.enqueue(content.subarray(0, 100_000));
      setTimeout(net.dropConnections, 200);
    };
    return new Response(new ReadableStream({ start }), { headers: { etag: `"${content.length}"` } });
  };
}

describe("download", () => {
  test("follows GitHub's redirect", async () => {
    expect(await run(downloaded(testWeb(net), publish()))).toEqual(content);
  });

  test("resumes with a range", async () => {
    expect(await run(downloaded(testWeb(net), publish(droppedOnce(serveBytes(content)))))).toEqual(content);
    expect(net.requests.at(-1)?.headers.range).toBe("bytes=100000-");
  });

  test("resumes where the server ignores ranges", async () => {
    expect(await run(downloaded(testWeb(net), publish(droppedOnce(() => new Response(content)))))).toEqual(content);
  });

  test.each<[string, Handler, string]>([
    ["the file changes", serveBytes(randomBytes(400_000)), "changed during the download"],
    ["the rest never comes", () => new Response("", { status: 416 }), "cut short at 98 KB"],
    ["a shorter file comes", () => new Response(content.subarray(0, 50)), "changed during the download"],
    [
      "a limit is met",
      () => new Response("", { status: 429, headers: { "retry-after": "240" } }),
      "Try again in 4 minutes",
    ],
  ])("fails when %s", async (_, next, message) => {
    expect((await failureOf(downloaded(testWeb(net), publish(droppedOnce(next))))).message).toContain(message);
  });

  test("a connection that falls silent is given up and resumed", async () => {
    const start = (stream: ReadableStreamDefaultController) => stream.enqueue(content.subarray(0, 100_000));
    const url = publish((request, at) =>
      request.headers.has("range") ? serveBytes(content)(request, at) : new Response(new ReadableStream({ start })),
    );
    const web = testWeb(net);
    const http = makeHttp({ env: web.places.env, gate: web.gate, cache: openCache(web.places.cache), offline: false });
    const impatient = { ...web, download: () => download(http, { url, purpose: "download" }, 500) };
    expect(await run(downloaded(impatient, url))).toEqual(content);
  });

  test("reads no faster than its reader", async () => {
    let sent = 0;
    const chunk = new Uint8Array(1 << 20);
    const pull = (stream: ReadableStreamDefaultController) => (++sent > 400 ? stream.close() : stream.enqueue(chunk));
    const url = publish(() => new Response(new ReadableStream({ pull })));
    const readOne = Effect.flatMap(testWeb(net).download(url), ({ body }) =>
      Effect.promise(() =>
        body[Symbol.asyncIterator]()
          .next()
          .then(() => Bun.sleep(700)),
      ),
    );
    await run(Effect.scoped(readOne));
    expect(sent).toBeLessThan(60);
  });

  test("stays on the allow-list, at the first hop and after it", async () => {
    net.serve("https://files.example.com/", serveBytes(content));
    const url = publish();
    net.serve(url, redirectTo("https://files.example.com/a"));
    for (const each of [url, "https://github.com/stranger/tool/releases/download/v1/a.tar.gz"]) {
      expect(await failureOf(downloaded(testWeb(net), each))).toMatchObject({ code: "refused" });
    }
    expect(net.requests.map((request) => request.url)).toEqual([url]);
  });
});

describe("release", () => {
  test("gives the assets with their digests", async () => {
    const url = publish();
    const sha256 = new Bun.CryptoHasher("sha256").update(content).digest("hex");
    const release = await run(testWeb(net).release("GE-Proton", "GE-Proton11-7"));
    expect(release).toEqual({ tag: "GE-Proton11-7", assets: [{ name: "a.tar.gz", bytes: 300_000, url, sha256 }] });
  });

  test.each(["../../../../user", "a/b", "..", "v1?x=1", "v1#", "", "-v", "v1\n"])(
    "refuses the tag %j unasked",
    async (tag) => {
      expect((await failureOf(testWeb(net).release("dxvk", tag))).message).toContain("is not a release tag");
      expect(net.connects).toEqual([]);
    },
  );

  test("names a tag that does not exist", async () => {
    publish();
    expect(await failureOf(testWeb(net).release("GE-Proton", "GE-Proton99-1"))).toMatchObject({
      code: "no_match",
      message: "GE-Proton has no release GE-Proton99-1.",
    });
  });

  test("takes a repository, and nothing that only looks like one", async () => {
    publishRelease(net, { repository: "example/mod.loader", tag: "v1", assets: [] });
    expect((await run(testWeb(net).release("example/mod.loader"))).tag).toBe("v1");
    for (const name of ["a/..", "a/b/c", "a/b?c"] as const) {
      expect((await failureOf(testWeb(net).release(name))).code).toBe("refused");
    }
    expect(net.requests).toHaveLength(1);
  });

  test("an unreadable digest or tag in the reply is an error", async () => {
    publish(undefined, "sha256:short");
    expect((await failureOf(testWeb(net).release("GE-Proton"))).message).toContain("does not understand");
    net.serve(LATEST, { tag_name: "../x", assets: [] });
    expect((await failureOf(testWeb(net).release("GE-Proton"))).message).toContain("does not understand");
  });

  test.skipIf(noShared)("reads GitHub's recorded releases, which have no digest", async () => {
    for (const recorded of await Bun.file(shared("data/web/github-releases-wine-ge-2021.json")).json()) {
      net.serve(LATEST, recorded);
      const { tag, assets } = await run(testWeb(net).release("GE-Proton"));
      expect(tag).toBe(recorded.tag_name);
      expect(assets.map(({ sha256 }) => sha256)).toEqual(recorded.assets.map(() => null));
    }
  });
});
