import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { archive, under } from "../../../packages/apply/test/support/archives.ts";
import { put, scratch } from "../../../packages/plan/test/support/scratch.ts";
import { peFile } from "../../../packages/probe/test/support/pe-file.ts";
import { publishRelease, serveBytes } from "../../../packages/web/test/support/internet.ts";
import { apart, besideSteam, command, until } from "./support/applying.ts";
import { inTerminal } from "./support/funfa.ts";
import { installing } from "./support/installing.ts";

const libraries = (folders, names) =>
  Object.fromEntries(
    folders.flatMap((folder) => names.map((name) => [`${folder}/${name}.dll`, `MZ ${folder} ${name}`])),
  );
const NAME = "dxvk-3.0.2.tar.gz";
const DXVK = {
  name: NAME,
  content: archive(NAME, under("dxvk-3.0.2", libraries(["x32", "x64"], ["d3d8", "d3d11", "dxgi"]))),
};
const NATIVE = { name: "dxvk-native-3.0.2-steamrt-sniper.tar.gz", content: "not for Windows games" };
const sha256 = (content) => Bun.SHA256.hash(content, "hex");

describe("DXVK and vkd3d-proton", () => {
  const INSTALL = { kind: "install_tool", tool: "dxvk" };

  test.each([32, 64])("a %d-bit game gets its own kind, over a library that undo restores", async (bits) => {
    using it = await installing({ bits, files: { "DXGI.dll": "MZ the player's" } });
    const before = it.files();
    it.publish("dxvk", "v3.0.2", [NATIVE, DXVK]);
    expect((await it.apply([INSTALL])).said).toContain("The earlier DXGI.dll went to the backups");
    expect(["DXGI.dll", "d3d11.dll"].map((name) => it.read(it.inGame(name)))).toEqual([
      `MZ x${bits} dxgi`,
      `MZ x${bits} d3d11`,
    ]);
    expect(it.steam.launchOptionsOf(it.game.id) ?? "").toBe("");
    await it.undo();
    expect(it.files()).toEqual(before);
  });

  test("they go beside the program that draws, not the stub that starts it", async () => {
    using it = await installing({ bits: 32, files: { "Game/Binaries/Win64/Game-Win64-Shipping.exe": peFile() } });
    const name = "vkd3d-proton-3.0b.tar.zst";
    const content = archive(name, under("vkd3d-proton-3.0b", libraries(["x86", "x64"], ["d3d12", "d3d12core"])));
    it.publish("vkd3d-proton", "v3.0b", [{ name, content }]);
    const step = { kind: "install_tool", tool: "vkd3d-proton", version: "v3.0b" };
    expect((await it.apply([step])).statuses).toEqual(["applied"]);
    expect(it.read(it.inGame("Game/Binaries/Win64/d3d12core.dll"))).toBe("MZ x64 d3d12core");
    expect((await it.apply([step])).said).toContain("was already beside");
  });

  test.each([
    [{ files: { "ACBSP.exe": peFile({ imports: ["d3d8.dll"] }) } }, 'WINEDLLOVERRIDES="d3d8=n,b" %command%'],
    [
      { launchOptions: "PROTON_USE_WINED3D=1 %command%" },
      'PROTON_USE_WINED3D=1 WINEDLLOVERRIDES="d3d11=n,b;dxgi=n,b" %command%',
    ],
  ])("an override is set where Proton would pass them over (%#)", async (game, options) => {
    using it = await installing(game);
    it.publish("dxvk", "v3.0.2", [DXVK]);
    await it.apply([INSTALL]);
    expect(it.steam.launchOptionsOf(it.game.id)).toBe(options);
  });

  test.each([
    [{ native: true }, "failed", "runs as a Linux game"],
    [{ files: { "EasyAntiCheat/settings.json": "{}" } }, "denied", "has an anti-cheat"],
  ])("nothing is downloaded for %j", async (game, status, words) => {
    using it = await installing(game);
    it.publish("dxvk", "v3.0.2", [DXVK]);
    const { statuses, said } = await it.apply([INSTALL]);
    expect([statuses, it.fetched(NAME)]).toEqual([[status], 0]);
    expect(said).toContain(words);
  });
});

describe("download", () => {
  const url = `https://github.com/doitsujin/dxvk/releases/download/v3.0.2/${NAME}`;
  const DOWNLOAD = { kind: "download", url, path: "new/dxvk.tar.gz" };

  test("saves a verified file, lets a command unpack its programs, and is undone", async () => {
    using it = await installing();
    const before = it.files();
    it.publish("dxvk", "v3.0.2", [DXVK]);
    const unpack = command("tar xzf new/dxvk.tar.gz --strip-components=2 dxvk-3.0.2/x64/d3d11.dll", "d3d11.dll");
    const { statuses } = await it.apply([{ ...DOWNLOAD, sha256: sha256(DXVK.content).toUpperCase() }, unpack]);
    expect([statuses, it.read(it.inGame("d3d11.dll"))]).toEqual([["applied", "applied"], "MZ x64 d3d11"]);
    await it.undo();
    expect(it.files()).toEqual(before);
  });

  const tampered = Buffer.from("tampered");
  test.each([
    ["the plan's sha256 is wrong", { sha256: "0".repeat(64) }, {}, "does not match the plan's sha256"],
    [
      "the plan vouches for tampered bytes",
      { sha256: sha256(tampered) },
      { serve: serveBytes(tampered) },
      "GitHub lists",
    ],
    ["the path is taken", { path: "GAME.INI" }, {}, "never replaces a file"],
    ["the address is another repository's", { url: url.replace("doitsujin", "stranger") }, {}, "allow-list"],
    ["the path is outside the game", { path: "/var/tmp/elsewhere" }, {}, "/var/tmp/elsewhere"],
  ])("changes nothing when %s", async (_, fields, asset, words) => {
    using it = await installing();
    const before = it.files();
    it.publish("dxvk", "v3.0.2", [{ ...DXVK, ...asset }]);
    const { code, said } = await it.apply([{ ...DOWNLOAD, ...fields }]);
    expect(said).toContain(words);
    expect([code === 0, it.files()]).toEqual([false, before]);
  });

  test("fails when the published digest cannot be looked up", async () => {
    using it = await installing();
    it.publish("dxvk", "v3.0.2", [DXVK]);
    it.net.serve("https://api.github.com/", () => new Response("", { status: 500 }));
    it.configure({ permission: { download: "allow" } });
    expect([(await it.apply([DOWNLOAD])).statuses, it.fetched(NAME)]).toEqual([["failed"], 0]);
  });

  test("a plan's own sha256 does not stand in for a person", async () => {
    using it = await installing();
    it.publish("dxvk", "v3.0.2", [{ ...DXVK, digest: null }]);
    const step = { ...DOWNLOAD, sha256: sha256(DXVK.content) };
    expect([(await it.apply([step])).statuses, it.fetched(NAME)]).toEqual([["denied"], 0]);
    const terminal = it.inTerminal([step], ["--bypass-confirms"]);
    await terminal.choose("Download it without a checksum?", "Yes");
    expect([(await terminal.finish()).code, existsSync(it.inGame(step.path))]).toEqual([0, true]);
  });

  test("a repository that the player added is held to GitHub's digest too", async () => {
    using it = await installing();
    it.configure({ downloads: ["https://github.com/example/fix/"] });
    const step = {
      kind: "download",
      url: "https://github.com/example/fix/releases/download/v1/fix.bin",
      path: "fix.bin",
    };
    const publish = (more) =>
      publishRelease(it.net, {
        repository: "example/fix",
        tag: "v1",
        assets: [{ name: "fix.bin", content: "fix", ...more }],
      });
    publish({ serve: serveBytes(tampered) });
    expect((await it.apply([step])).said).toContain("does not match the checksum that GitHub lists");
    publish({});
    expect((await it.apply([step])).statuses).toEqual(["applied"]);
  });
});

describe("install_archive", () => {
  const STEP = { kind: "install_archive" };
  const QUESTION = "Put these files into the game?";
  const MOD = { "winhttp.dll": "MZ loader", "BepInEx/core/a.dll": "MZ core", "GAME.ini": "modded" };

  async function pick(it, name, content, steps = [STEP], more = {}) {
    const file = put(join(it.steam.home, "Downloads", name), content);
    const terminal = it.inTerminal(steps, ["--offline"], more);
    await terminal.choose("Apply this fix?", "Yes");
    await terminal.choose("Which file did you download?", name);
    return { terminal, file };
  }
  const flat = (text) => text.replace(/[\s│]+/g, " ");

  test.each(["mod.zip", "mod.tar", "mod.tar.gz", "mod.tar.zst", "mod.tar.xz"])(
    "%s is shown, unpacked, loaded and undone",
    async (name) => {
      using it = await installing({ launchOptions: "-novid" });
      const [before, content] = [it.files(), archive(name, MOD)];
      const { terminal, file } = await pick(it, name, content);
      await terminal.see(sha256(content));
      put(file, archive(name, { "winhttp.dll": "MZ swapped after hashing" }));
      await until(() => terminal.text().includes(QUESTION));
      await terminal.choose("", "Yes");
      const { code, text } = await terminal.finish();
      expect(flat(text)).toMatch(/Adds:? winhttp\.dll \(a program\).*Replaces:? game\.ini/);
      expect([code, it.read(it.inGame("winhttp.dll")), it.read(it.inGame("game.ini"))]).toEqual([
        0,
        "MZ loader",
        "modded",
      ]);
      expect(it.steam.launchOptionsOf(it.game.id)).toBe('WINEDLLOVERRIDES="winhttp=n,b" %command% -novid');
      await it.undo();
      expect(it.files()).toEqual(before);
    },
  );

  test("launch options that the same fix sets afterwards keep the override", async () => {
    using it = await installing();
    const options = { kind: "set_launch_options", options: "%command% -novid" };
    const { terminal } = await pick(it, "mod.zip", archive("mod.zip", MOD), [STEP, options]);
    await terminal.choose(QUESTION, "Yes");
    expect((await terminal.finish()).code).toBe(0);
    expect(it.steam.launchOptionsOf(it.game.id)).toBe('WINEDLLOVERRIDES="winhttp=n,b" %command% -novid');
  });

  test("an override that had to wait for Steam is set later, without the archive", async () => {
    using it = await installing();
    const before = it.files();
    const { terminal, file } = await pick(it, "mod.zip", archive("mod.zip", MOD), [STEP], { wrapper: besideSteam() });
    await terminal.choose(QUESTION, "Yes");
    const { text } = await terminal.finish();
    const [, run] = /funfa apply (\S+)/.exec(text);
    expect(text).toContain(`funfa undo ${run}`);
    expect(text).not.toContain("Nothing was changed");
    rmSync(file);
    const later = inTerminal(["apply", run, "--offline"], { home: it.steam.home, wrapper: apart() });
    await later.choose("Apply this fix?", "Yes");
    expect((await later.finish()).code).toBe(0);
    expect(it.steam.launchOptionsOf(it.game.id)).toBe('WINEDLLOVERRIDES="winhttp=n,b" %command%');
    expect((await it.history(run)).stdout).toContain("a.dll");
    await it.undo();
    expect(it.files()).toEqual(before);
  });

  test("a program is named even among hundreds of files", async () => {
    using it = await installing();
    const textures = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`Art/${index}.dds`, `${index}`]));
    const before = it.files();
    const { terminal } = await pick(it, "mod.zip", archive("mod.zip", { ...textures, "Art/z.dds": "MZ in disguise" }));
    await terminal.choose(QUESTION, "Yes");
    const text = flat((await terminal.finish()).text);
    expect(text).toMatch(/Art\/z\.dds \(a program\).*201 more files: 0 programs/);
    expect(readdirSync(it.inGame("Art"))).toHaveLength(301);
    await it.undo();
    expect(it.files()).toEqual(before);
  });

  test("no rule or flag stands in for a person, and a no changes nothing", async () => {
    using it = await installing();
    const before = it.files();
    it.configure({ permission: { install_archive: "allow" } });
    expect((await it.apply([STEP])).statuses).toEqual(["denied"]);
    const { terminal } = await pick(it, "mod.zip", archive("mod.zip", MOD));
    await terminal.choose(QUESTION, "No");
    expect([(await terminal.finish()).code, it.files(), it.staged()]).toEqual([3, before, []]);
  });

  const zipped = (members) => archive("mod.zip", members);
  const patched = (at, value) => {
    const bytes = Buffer.from(zipped({ "a.txt": "text" }));
    bytes[bytes.indexOf("PK\x01\x02") + at] ^= value;
    return bytes;
  };
  test.each([
    ["climbs out", zipped({ "a.txt": "x", "..\\..\\b.txt": "x" }), "leads outside it"],
    ["has an absolute name", zipped({ "C:\\b.txt": "x" }), "leads outside it"],
    ["holds a link", zipped({ up: { link: ".." } }), "is a link"],
    [
      "writes through the game's link",
      zipped({ "game.ini": "x", "outside/a.txt": "x" }),
      "is outside the game's own folders",
    ],
    [
      "writes through the game's link to its prefix",
      zipped({ "game.ini": "x", "saves/a.txt": "x" }),
      "out of the game's folder",
    ],
    ["puts a file over a folder", zipped({ data: "x" }), "would replace one of the game's folders"],
    ["puts a folder over a file", zipped({ "game.ini/a": "x" }), "is a file"],
    ["claims too much", zipped(Object.fromEntries([1, 2, 3, 4, 5].map((n) => [n, { size: 4e9 }]))), "limit of 16.0 GB"],
    ["is larger than it claims", zipped({ a: { content: "x".repeat(999), size: 1 } }), "damaged"],
    ["fails its CRC", patched(16, 1), "does not match its checksum"],
    ["has a password", patched(8, 1), "locked with a password"],
    ["is cut short", zipped(MOD).subarray(0, 90), "damaged"],
    ["is a RAR", "Rar!\x1a\x07", "is a RAR archive"],
    ["is a 7z", Buffer.from("377abcaf271c", "hex"), "is a 7z archive"],
  ])("an archive that %s is refused", async (_, content, words) => {
    using it = await installing({ files: { "Data/a.pak": "" } });
    const outside = scratch();
    symlinkSync(outside, it.inGame("outside"));
    symlinkSync(it.inPrefix("drive_c/users"), it.inGame("saves"));
    const before = it.files();
    const { terminal } = await pick(it, "mod.zip", content);
    const { code, text } = await terminal.finish();
    expect(flat(text)).toContain(words);
    expect([code === 0, it.files(), readdirSync(outside)]).toEqual([false, before, []]);
  });
});
