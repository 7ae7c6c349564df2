import { describe, expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readlinkSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import {
  archive,
  protonAsset,
  protonFiles,
  publishGeProton,
  under,
} from "../../../packages/apply/test/support/archives.ts";
import { treeState } from "../../../packages/apply/test/support/tree-state.ts";
import { heroicHome } from "../../../packages/launchers/test/support/heroic-home.ts";
import { lutrisHome } from "../../../packages/launchers/test/support/lutris-home.ts";
import { BROTHERHOOD, steamHome } from "../../../packages/launchers/test/support/steam-home.ts";
import { put, scratch } from "../../../packages/plan/test/support/scratch.ts";
import { serveBytes } from "../../../packages/web/test/support/internet.ts";
import { besideSteam, until } from "./support/applying.ts";
import { isolation, KEYS } from "./support/funfa.ts";
import { installing } from "./support/installing.ts";

const GE = { kind: "install_tool", tool: "GE-Proton" };
const CHOOSE = { kind: "set_proton", tool: "GE-Proton" };
const TAG = "GE-Proton10-30";
const NAME = `${TAG}.tar.gz`;
const CACHY = "cachyos-10.0-20260101-slr";
const large = (name = NAME) => protonAsset(name, { "files/large": randomBytes(3_000_000) });

/** Sends the first half of the file, then runs `then`. */
const halfThen = (content, then) => () => {
  let sent = false;
  const pull = async (controller) => {
    if (sent) return then(controller);
    sent = true;
    controller.enqueue(content.subarray(0, content.length >> 1));
    await Bun.sleep(150);
  };
  return new Response(new ReadableStream({ pull }), { headers: { "content-length": String(content.length) } });
};
const stall = () => new Promise(() => {});

async function expectNothingInstalled(it, words, step = GE) {
  const before = it.files();
  const { code, statuses, said } = await it.apply([step, { ...CHOOSE, tool: step.tool }]);
  expect(said).toContain(words);
  expect([code, statuses]).toEqual([1, ["failed", "proposed"]]);
  expect(it.files()).toEqual(before);
  expect(it.staged()).toEqual([]);
}

describe.skipIf(process.arch !== "x64")("installing a Proton", () => {
  test.each([
    ["GE-Proton", TAG, [NAME], TAG],
    ["GE-Proton", "GE-Proton11-1", ["GE-Proton11-1-aarch64.tar.gz", "GE-Proton11-1.tar.gz"], "GE-Proton11-1"],
    [
      "GE-Proton",
      "GE-Proton11-7",
      ["GE-Proton11-7-aarch64.tar.gz", "GE-Proton11-7-x86_64.tar.gz"],
      "GE-Proton11-7-x86_64",
    ],
    ["GE-Proton", TAG, [`${TAG}.tar.zst`], TAG],
    [
      "proton-cachyos",
      CACHY,
      ["arm64", "x86_64_v3", "x86_64"].map((cpu) => `proton-${CACHY}-${cpu}.tar.xz`),
      `proton-${CACHY}-x86_64`,
    ],
  ])("%s %s takes this processor's build of %p, and undo takes it back", async (tool, tag, names, installed) => {
    using it = await installing();
    const before = it.files();
    it.publish(
      tool,
      tag,
      names.map((name) => protonAsset(name)),
      true,
    );
    const { code, said, stderr } = await it.apply([
      { ...GE, tool },
      { ...CHOOSE, tool },
    ]);
    expect(said).toContain(`${installed} is installed. Steam sees it after its next restart.`);
    expect([code, it.tools(), it.steam.protonOf(it.game.id)]).toEqual([0, [installed], installed]);
    expect(stderr).toContain(`Downloading ${installed}`);
    const folder = join(it.steam.toolsFolder, installed);
    expect(readlinkSync(join(folder, "files/share/default_pfx/kernel32.dll"))).toBe("../../lib/wine/kernel32.dll");
    expect(statSync(join(folder, "proton"))).toMatchObject({ mode: 0o100755, mtimeMs: 1_760_000_000_000 });
    expect((await it.undo()).statuses).toEqual(["undone", "undone"]);
    expect(it.files()).toEqual(before);
  });

  test.each([
    ["GE-Proton", "GE-Proton11-1", ["GE-Proton11-1.tar.gz", "GE-Proton11-1-aarch64.tar.gz"]],
    ["proton-cachyos", CACHY, [`proton-${CACHY}-x86_64.tar.xz`, `proton-${CACHY}-arm64.tar.xz`]],
  ])("where the kernel names an ARM processor, %s comes in its ARM build", async (tool, tag, names) => {
    using it = await installing();
    const cpuinfo = put(join(scratch(), "cpuinfo"), "processor : 0\nCPU implementer : 0x41\n");
    const wrapper = isolation(["--unshare-pid", "--proc", "/proc", "--ro-bind", cpuinfo, "/proc/cpuinfo"]);
    it.publish(
      tool,
      tag,
      names.map((name) => protonAsset(name)),
    );
    await it.apply([{ ...GE, tool }], { wrapper });
    expect(it.tools()).toEqual([names[1].split(".tar")[0]]);
  });

  test.each(["GE-Proton11-7", "GE-Proton11-7-x86_64"])("release GE-Proton11-7 can be chosen as %s", async (tool) => {
    using it = await installing();
    it.publish("GE-Proton", "GE-Proton11-7", [protonAsset("GE-Proton11-7-x86_64.tar.gz")]);
    const { code } = await it.apply([
      { ...GE, version: "GE-Proton11-7" },
      { ...CHOOSE, tool },
    ]);
    expect([code, it.steam.protonOf(it.game.id)]).toEqual([0, "GE-Proton11-7-x86_64"]);
  });

  test("faked hardware does not choose the build, and a release with none for this processor fails", async () => {
    using it = await installing();
    const hardware = scratch();
    put(join(hardware, "proc/cpuinfo"), "processor : 0\nCPU implementer : 0x41\n");
    it.publish("GE-Proton", TAG, [protonAsset(`${TAG}-aarch64.tar.gz`)]);
    const { said } = await it.apply([GE], { env: { FUNFA_FAKE_HARDWARE: hardware } });
    expect(said).toContain("no build for this computer's processor (x86_64)");
  });

  test("the name comes from compatibilitytool.vdf, and a missing runtime is named", async () => {
    using it = await installing();
    const content = archive(NAME, under(TAG, protonFiles("GE-Proton10-30-Other", "4999999")));
    it.publish("GE-Proton", TAG, [{ name: NAME, content }]);
    expect((await it.apply([GE, CHOOSE])).said).toContain("steam://install/4999999");
    expect(it.steam.protonOf(it.game.id)).toBe("GE-Proton10-30-Other");
  });

  test("one that is there is not downloaded, and a named one needs no request", async () => {
    using it = await installing();
    it.steam.addTool(TAG, { folder: "renamed" });
    publishGeProton(it.net);
    expect((await it.apply([{ ...GE, version: TAG }])).said).toContain("already installed");
    expect(it.net.requests.filter(({ url }) => url.includes("/releases/"))).toEqual([]);
    expect((await it.apply([GE])).statuses).toEqual(["applied"]);
    expect([it.fetched(NAME), it.tools()]).toEqual([0, ["renamed"]]);
  });

  test("a half-unpacked one is set aside, and another build's folder is never taken", async () => {
    using it = await installing();
    rmSync(join(it.steam.addTool(TAG), "proton"));
    const other = it.steam.addTool("GE-Proton9-1");
    const before = treeState(other);
    it.publish("GE-Proton", TAG, [{ name: NAME, content: archive(NAME, under("GE-Proton9-1", protonFiles(TAG))) }]);
    expect((await it.apply([GE])).said).toContain("The incomplete folder that was there is now at");
    expect(existsSync(join(it.steam.toolsFolder, TAG, "proton"))).toBe(true);
    expect(treeState(other)).toEqual(before);
  });

  const steamAs = (packaging) => (home) => [
    steamHome({ home, packaging, games: [BROTHERHOOD] }).toolsFolder,
    BROTHERHOOD.id,
  ];
  test.each([
    ["Flatpak Steam", steamAs("flatpak")],
    ["Snap Steam", steamAs("snap")],
    [
      "Heroic",
      (home) => [join(heroicHome({ home, games: [{ appName: "a", name: "A" }] }).root, "tools/proton"), "heroic:a"],
    ],
    [
      "Lutris",
      (home) => [join(lutrisHome({ home, games: [{ slug: "a", name: "A" }] }).root, "runners/wine"), "lutris:a"],
    ],
  ])("%s gets it in its own folder", async (_, arrange) => {
    using it = await installing();
    const home = scratch();
    const [folder, id] = arrange(home);
    publishGeProton(it.net);
    expect((await it.apply([GE, CHOOSE], { home, id })).statuses).toEqual(["applied", "applied"]);
    expect(readdirSync(folder)).toContain(TAG);
  });

  test("undo leaves it while Steam runs, and while a game uses it", async () => {
    using it = await installing();
    publishGeProton(it.net);
    await it.apply([GE]);
    expect((await it.undo(undefined, { wrapper: besideSteam() })).said).toContain("Steam is running");
    it.steam.addGame({ id: "777002", name: "Another Game", proton: TAG });
    expect((await it.undo()).said).toContain("Another Game uses this Proton");
    expect(it.tools()).toEqual([TAG]);
  });
});

describe.skipIf(process.arch !== "x64")("a Proton's download", () => {
  describe.each(["gz", "zst", "xz"])("as %s", (ending) => {
    const name = `${TAG}.tar.${ending}`;

    test("resumes where a connection dropped", async () => {
      using it = await installing();
      const asset = large(name);
      const first = halfThen(asset.content, () => it.net.dropConnections());
      const serve = (request) => (request.headers.has("range") ? serveBytes(asset.content)(request) : first());
      it.publish("GE-Proton", TAG, [{ ...asset, serve }], true);
      expect((await it.apply([GE])).statuses).toEqual(["applied"]);
      expect(it.net.requests.at(-1).headers.range).toMatch(/^bytes=[1-9]\d+-$/);
    });

    test.each([
      ["is cut short", (content) => content.subarray(0, content.length >> 1)],
      ["has a byte changed", (content) => content.with(content.length >> 1, content[content.length >> 1] ^ 1)],
      ["is another sound archive", () => protonAsset(name).content],
      ["is another with much after its end", () => Buffer.concat([protonAsset(name).content, Buffer.alloc(30e6)])],
    ])("installs nothing when it %s", async (_, spoil) => {
      using it = await installing();
      const asset = large(name);
      it.publish("GE-Proton", TAG, [{ ...asset, serve: serveBytes(spoil(asset.content)) }]);
      await expectNothingInstalled(it, `${name} does not match the checksum`);
    });

    test("resumes where a reply with no length stopped", async () => {
      using it = await installing();
      const asset = large(name);
      const first = async function* () {
        yield asset.content.subarray(0, 1e6);
        await Bun.sleep(20);
      };
      const serve = (request) =>
        request.headers.has("range") ? serveBytes(asset.content)(request) : new Response(first());
      it.publish("GE-Proton", TAG, [{ ...asset, serve }]);
      expect((await it.apply([GE])).statuses).toEqual(["applied"]);
    });

    test("installs nothing when it was published damaged", async () => {
      using it = await installing();
      it.publish("GE-Proton", TAG, [{ name, content: large(name).content.subarray(0, 2_000_000) }]);
      await expectNothingInstalled(it, "The archive is damaged");
    });
  });

  test.each([
    ["is wrong", { content: `${"0".repeat(128)}  ${NAME}\n` }, `does not match the checksum in ${TAG}.sha512sum`],
    ["is a web page", { content: "<html>" }, "holds no checksum"],
    ["cannot be fetched", { content: "", serve: () => new Response("", { status: 404 }) }, "could not be fetched"],
  ])("fails when the checksum file %s, though GitHub's digest is right", async (_, file, words) => {
    using it = await installing();
    it.publish("GE-Proton", TAG, [protonAsset(NAME), { name: `${TAG}.sha512sum`, ...file }]);
    await expectNothingInstalled(it, words);
  });

  test("with no published checksum needs a person, or a rule that names install_tool", async () => {
    using it = await installing();
    it.publish("GE-Proton", TAG, [{ ...protonAsset(NAME), digest: null }]);
    it.configure({ permission: { "*": "allow" } });
    expect(await it.apply([GE, CHOOSE])).toMatchObject({ code: 3, statuses: ["denied", "denied"] });
    const terminal = it.inTerminal([GE], ["--bypass-confirms"]);
    await terminal.choose("Install it without a checksum?", "No");
    expect([(await terminal.finish()).code, it.fetched(NAME)]).toEqual([3, 0]);
    it.configure({ permission: { install_tool: "allow" } });
    expect((await it.apply([GE])).statuses).toEqual(["applied"]);
  });

  test("names the time to retry after a rate limit", async () => {
    using it = await installing();
    const headers = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(Math.round(Date.now() / 1000) + 1800) };
    it.net.serve("https://api.github.com/", () =>
      Response.json({ message: "API rate limit exceeded" }, { status: 403, headers }),
    );
    await expectNothingInstalled(it, "30 minutes");
  });

  test("does not start without xz", async () => {
    using it = await installing();
    it.publish("GE-Proton", TAG, [protonAsset(`${TAG}.tar.xz`)]);
    expect((await it.apply([GE], { env: { PATH: scratch() } })).said).toContain("needs the xz program");
    expect(it.fetched(`${TAG}.tar.xz`)).toBe(0);
  });

  test("that is killed leaves Steam's folder alone, and the next run clears up", async () => {
    using it = await installing();
    const [asset, before] = [large(), it.files()];
    it.publish("GE-Proton", TAG, [{ ...asset, serve: halfThen(asset.content, stall) }]);
    const { child, done } = it.start([GE]);
    await until(() => existsSync(it.state) && it.staged().some((path) => path.endsWith("/large")));
    child.kill("SIGKILL");
    await done;
    expect(it.files()).toEqual(before);
    publishGeProton(it.net);
    expect((await it.apply([{ ...GE, version: TAG }])).statuses).toEqual(["applied"]);
    expect([it.tools(), it.staged()]).toEqual([[TAG], []]);
  });

  test("shows a bar, and Ctrl-C leaves nothing", async () => {
    using it = await installing();
    const asset = large();
    it.publish("GE-Proton", TAG, [{ ...asset, serve: halfThen(asset.content, stall) }]);
    const terminal = it.inTerminal([GE], ["--bypass-confirms"]);
    await terminal.see(`Downloading ${TAG} [`);
    terminal.type(KEYS.ctrlC);
    expect([(await terminal.finish()).code, it.tools(), it.staged()]).toEqual([130, [], []]);
  });

  test.each([
    ["before it starts", 8, 0],
    ["while it unpacks", 1024 + 48, 1],
  ])("stops %s on a drive that is too full", async (_, megabytes, fetched) => {
    using it = await installing();
    publishGeProton(it.net, TAG, { zeros: Buffer.alloc(80 * 2 ** 20) });
    mkdirSync(it.steam.toolsFolder, { recursive: true });
    const left = join(scratch(), "left");
    const drive = [
      "--unshare-pid",
      "--proc",
      "/proc",
      "--size",
      String(megabytes * 2 ** 20),
      "--tmpfs",
      it.steam.toolsFolder,
    ];
    const list = ["sh", "-c", `"$@"; code=$?; ls -A "$0" > ${left}; exit $code`, it.steam.toolsFolder];
    const { code, said } = await it.apply([GE], { wrapper: [...isolation(drive), ...list] });
    expect(said).toContain("is too full");
    expect([code, it.fetched(NAME), it.read(left)]).toEqual([1, fetched, ""]);
  });
});

describe.skipIf(process.arch !== "x64")("a Proton's archive", () => {
  test.each([
    ["a name with ..", { "../../../../../../../escaped": "x" }, { "..escaped": "x" }, "leads outside it"],
    ["a link upwards", { up: { link: ".." } }, { "files/up": { link: ".." } }, "leads outside it"],
    ["an absolute link", { etc: { link: "/etc" } }, { etc: { link: "files/absent" } }, "leads outside it"],
    [
      "a link out and back",
      { back: { link: `../${TAG}/proton` } },
      { back: { link: "files/../proton" } },
      "leads outside it",
    ],
    [
      "chained links",
      { a: { link: "files/b/.." }, "files/b": { link: ".." } },
      { a: { link: "files/b/.." }, "files/b": { link: "lib" } },
      "leads outside it",
    ],
    [
      "a circle of links",
      { a: { link: "b" }, b: { link: "a" } },
      { a: { link: "b" }, b: { link: "proton" } },
      "circle",
    ],
    [
      "a file under a link",
      { a: { link: "files" }, "a/x": "x" },
      { a: { link: "files" }, "files/x": "x" },
      "through the link",
    ],
    [
      "a hard link outwards",
      { a: { flag: "1", link: "/etc/passwd" } },
      { a: { flag: "1", link: `${TAG}/proton` } },
      "leads outside it",
    ],
    ["a pipe", { pipe: { flag: "6" } }, { pipe: "" }, "not an ordinary file"],
    ["a huge file", { huge: { size: 17 * 2 ** 30 } }, { huge: "x" }, "limit of 16.0 GB"],
    ["no manifest", { "compatibilitytool.vdf": "" }, {}, "not a Proton build"],
  ])("with %s is refused, and its twin installs", async (_, hostile, twin, words) => {
    using it = await installing();
    publishGeProton(it.net, TAG, hostile);
    await expectNothingInstalled(it, words);
    publishGeProton(it.net, TAG, twin);
    expect((await it.apply([{ ...GE, version: TAG }])).statuses).toEqual(["applied"]);
    expect(Object.keys(treeState(join(it.steam.toolsFolder, TAG)))).toEqual(expect.arrayContaining(Object.keys(twin)));
  });

  test("loses set-user-id bits, and follows a tools folder that is a link", async () => {
    using it = await installing();
    const elsewhere = scratch();
    rmSync(it.steam.toolsFolder, { recursive: true, force: true });
    symlinkSync(elsewhere, it.steam.toolsFolder);
    publishGeProton(it.net, TAG, { root: { content: "x", mode: 0o6777 } });
    expect((await it.apply([GE])).statuses).toEqual(["applied"]);
    expect(statSync(join(elsewhere, TAG, "root")).mode).toBe(0o100755);
  });
});
