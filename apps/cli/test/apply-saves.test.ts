import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync, readlinkSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { filesHolding, treeState } from "../../../packages/apply/test/support/tree-state.ts";
import { windowsProgram } from "../../../packages/launchers/test/support/game-files.ts";
import { put, scratch } from "../../../packages/plan/test/support/scratch.ts";
import { apart, applying, besideSteam, SAVE, USER_REG } from "./support/applying.ts";

const RESET = { kind: "reset_prefix" };
const UBISOFT = "drive_c/Program Files (x86)/Ubisoft/Ubisoft Game Launcher/savegames/1/1.save";
const SYSTEM_REG = String.raw`WINE REGISTRY Version 2

#arch=win64

[Software\\Broken] 1700000000
"A"="b"

[Software\\Microsoft\\Cryptography] 1700000000
"MachineGuid"="11111111-2222-3333-4444-555555555555"
`;
const prefix = {
  [UBISOFT]: "ubisoft save",
  "drive_c/ProgramData/Game/profile": "profile",
  "drive_c/Program Files/Tool/tool.txt": "a tool",
  "system.reg": SYSTEM_REG,
};

describe("reset_prefix", () => {
  test("carries the saves and the machine's id over, and keeps the old prefix whole", async () => {
    const it = applying({ prefix });
    symlinkSync("./Documents", it.inPrefix("drive_c/users/steamuser/My Documents"));
    const [before, old] = [it.files(), treeState(it.game.prefix)];
    const { json, statuses, said } = await it.apply([RESET]);
    expect(statuses).toEqual(["applied"]);
    const read = (path) => it.read(it.inPrefix(path));
    expect([SAVE, UBISOFT, "drive_c/ProgramData/Game/profile"].map(read)).toEqual([
      "first save",
      "ubisoft save",
      "profile",
    ]);
    expect(readlinkSync(it.inPrefix("drive_c/users/steamuser/My Documents"))).toBe("./Documents");
    expect(read("system.reg")).toContain("11111111-2222");
    expect(read("user.reg")).toContain('"Level"=dword:00000003');
    expect(read("system.reg") + read("user.reg")).not.toMatch(/Broken|win10/);
    expect(existsSync(it.inPrefix("drive_c/windows"))).toBe(false);
    expect(readdirSync(dirname(it.game.prefix)).sort()).toEqual(["pfx", "pfx.lock", "tracked_files"]);
    expect(said).toContain("C:\\Program Files\\Tool");

    const kept = json.steps[0].detail.split(" is at ")[1];
    expect(kept).not.toContain("compatdata");
    expect(treeState(kept)).toEqual(old);
    expect((await it.undo()).statuses).toEqual(["undone"]);
    expect(it.files()).toEqual(before);
  });

  test.skipIf(!Bun.which("wine"))(
    "leaves a prefix that Wine completes, and undo still works after that",
    async () => {
      const it = applying({ prefix });
      await it.apply([RESET]);
      const script = String.raw`wine reg query 'HKLM\Software\Microsoft\Cryptography' /v MachineGuid
      wine reg query 'HKCU\Software\Maker\Game'; wineserver -k; wineserver -w`;
      const env = {
        HOME: scratch(),
        PATH: process.env.PATH,
        WINEPREFIX: it.game.prefix,
        WINEDLLOVERRIDES: "mscoree,mshtml=",
      };
      const output = await Bun.spawn([...apart(), "sh", "-c", script], {
        env,
        cwd: "/",
        stderr: "ignore",
      }).stdout.text();
      expect(output).toMatch(/MachineGuid\s+REG_SZ\s+11111111-2222/);
      expect(output).toMatch(/Level\s+REG_DWORD\s+0x3/);
      expect(existsSync(it.inPrefix("drive_c/windows/system32/kernel32.dll"))).toBe(true);
      expect((await it.undo()).statuses).toEqual(["undone"]);
      expect(it.read(it.inPrefix("system.reg"))).toBe(SYSTEM_REG);
    },
    180_000,
  );

  test.each([
    ["a file", SAVE, "second save"],
    ["the registry", "user.reg", USER_REG.replace("00000003", "00000009")],
  ])("undo never takes away a save made since in %s", async (_name, path, content) => {
    const it = applying({ prefix });
    await it.apply([RESET]);
    put(it.inPrefix(path), content);
    const played = it.files();
    const { statuses, said } = await it.undo();
    expect(statuses).toEqual(["left"]);
    expect(said).toContain("The earlier one is at");
    expect(it.files()).toEqual(played);
  });

  test("on another drive the old prefix stays on that drive, outside compatdata, until it is pruned", async () => {
    const it = applying({ prefix, card: true });
    const wrapper = apart("--bind", it.library, it.library);
    const { run } = await it.apply([RESET], { wrapper });
    expect(filesHolding(it.library, "a tool")).toEqual([expect.stringMatching(`^.funfa-${run}/backup/`)]);
    expect((await it.history(run, "--prune")).json.freedBytes).toBeGreaterThan(0);
    expect(readdirSync(it.library)).toEqual(["steamapps"]);
    const undone = await it.undo(run, { wrapper });
    expect(undone.statuses).toEqual(["left"]);
    expect(undone.said).toContain("backups were deleted");
    expect(it.read(it.inPrefix(SAVE))).toBe("first save");
  });

  test("waits for Steam to be closed", async () => {
    const it = applying();
    const before = it.files();
    expect((await it.apply([RESET], { wrapper: besideSteam() })).statuses).toEqual(["for_you"]);
    expect(it.files()).toEqual(before);
  });

  test("is refused for a game that is installed inside its prefix", async () => {
    const it = applying();
    rmSync(it.game.folder, { recursive: true });
    symlinkSync(dirname(put(it.inPrefix("drive_c/Games/AC/ACBSP.exe"), windowsProgram())), it.game.folder);
    const before = it.files();
    const { statuses, said } = await it.apply([RESET]);
    expect(statuses).toEqual(["denied"]);
    expect(said).toContain("inside");
    expect(it.files()).toEqual(before);
  });
});

describe("copy_saves", () => {
  const INDEX = "drive_c/users/steamuser/Documents/Game/index";

  function twoPrefixes() {
    const it = applying({ prefix: { [INDEX]: "first index", [`${SAVE}.only-here`]: "only here" } });
    const files = {
      [SAVE]: "real save",
      [INDEX]: "real index",
      [`${INDEX}.exe`]: windowsProgram(),
      "user.reg": USER_REG.replace("00000003", "00000050").replace("win10", "winxp"),
    };
    const from = it.steam.addPrefix(it.game.id, { library: it.steam.addLibrary(), files });
    utimesSync(join(from, "../pfx.lock"), 1, 1);
    return { it, step: { kind: "copy_saves", from, to: it.game.prefix } };
  }

  test("copies saves and no program, backs up the destination, and is undone", async () => {
    const { it, step } = twoPrefixes();
    const before = it.files();
    expect((await it.apply([step])).statuses).toEqual(["applied"]);
    expect([SAVE, `${SAVE}.only-here`].map((path) => it.read(it.inPrefix(path)))).toEqual(["real save", "only here"]);
    expect(it.read(it.inPrefix("user.reg"))).toBe(USER_REG.replace("00000003", "00000050"));
    expect(existsSync(it.inPrefix(`${INDEX}.exe`))).toBe(false);
    expect(filesHolding(it.state, "first save")).toHaveLength(1);
    expect((await it.undo()).statuses).toEqual(["undone"]);
    expect(it.files()).toEqual(before);
  });

  test("after one of the files is saved again, undo leaves them all", async () => {
    const { it, step } = twoPrefixes();
    await it.apply([step]);
    put(it.inPrefix(SAVE), "played on");
    const played = it.files();
    expect((await it.undo()).statuses).toEqual(["left"]);
    expect(it.files()).toEqual(played);
  });

  test("refuses a folder that is not this game's, and a link out of one that is", async () => {
    const { it, step } = twoPrefixes();
    const outside = scratch();
    expect((await it.apply([{ ...step, to: outside }])).statuses).toEqual(["denied"]);
    rmSync(dirname(it.inPrefix(SAVE)), { recursive: true });
    symlinkSync(outside, dirname(it.inPrefix(SAVE)));
    expect((await it.apply([step])).statuses).toEqual(["denied"]);
    expect(readdirSync(outside)).toEqual([]);
  });

  test("carries a native build's saves to the Windows build", async () => {
    const it = applying({ native: true, proton: "proton_10", files: { "AC_Data/app.info": "Maker\nGame" } });
    const from = dirname(put(join(it.steam.home, ".config/unity3d/Maker/Game/slot.sav"), "native save"));
    expect((await it.apply([{ kind: "copy_saves", from, to: it.game.prefix }])).statuses).toEqual(["applied"]);
    expect(it.read(it.inPrefix("drive_c/users/steamuser/AppData/LocalLow/Maker/Game/slot.sav"))).toBe("native save");
  });
});
