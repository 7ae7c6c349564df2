import { describe, expect, test } from "bun:test";
import { chmodSync, closeSync, mkdirSync, openSync, renameSync, symlinkSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import { steamHome } from "../../../packages/launchers/test/support/steam-home.ts";
import { GB } from "../../../packages/plan/src/units.ts";
import { put, scratch } from "../../../packages/plan/test/support/scratch.ts";
import { noShared, shared } from "../../../packages/plan/test/support/shared.ts";
import { machineFolder } from "../../../packages/probe/test/support/machine-folder.ts";
import { funfa, inTerminal, isolation } from "./support/funfa.ts";

const GAME = { id: "4000000", name: "Example Game" };
const PLAN = [GAME.id, "--dry-run", "--no-agent", "--offline"];
const CAUSE = String.raw`err:module:import_dll Library mfc140u.dll (which is needed by L"Z:\\Game.exe") not found`;

const doctor = (fake: string | undefined, home = scratch()) =>
  funfa(["doctor", "--json", "--offline"], { home, env: { FUNFA_FAKE_HARDWARE: fake } });

async function problems(home: string, { fake = "desktop-amd", args = [] as string[], wrapper = isolation() } = {}) {
  const { json } = await funfa([...PLAN, "--json", ...args], { home, wrapper, env: { FUNFA_FAKE_HARDWARE: fake } });
  return json.findings.filter(({ severity }) => severity === "problem").flatMap(({ evidence }) => evidence);
}

describe("the machine", () => {
  test("the real one is read, saved, and stands in for itself", async () => {
    const real = await doctor(undefined);
    expect(real.json.machine).toMatchObject({ faked: null, cpu: { threads: expect.any(Number) } });
    const faked = put(join(scratch(), "my pc.json"), `\ufeff${real.stdout.replaceAll("\n", "\r\n")}`);
    expect((await doctor(faked)).json.machine).toMatchObject({
      ...real.json.machine,
      faked,
      drives: expect.any(Array),
    });
  });

  test.each(["steamdeck", put(join(scratch(), "cut.json"), '{"machine": {}}')])(
    "bad fake hardware exits 2 (%#)",
    async (fake) => {
      const { code, json } = await doctor(fake);
      expect([code, json.error.code]).toEqual([2, "config"]);
      expect(json.error.message).toContain(fake);
    },
  );

  test.skipIf(noShared)("a folder made by another tool is read", async () => {
    const root = scratch();
    const settings = { os: "debian_13", gpus: [{ pci: "8086:3EA0" }, { pci: "10DE:25A2" }], vulkanDrivers: [64] };
    Bun.spawnSync(["python3", "-B", shared("tools/make_machine.py"), root, JSON.stringify(settings)]);
    expect((await doctor(root)).json.machine).toMatchObject({
      device: { kind: "laptop" },
      os: { family: "debian" },
      gpus: [{ integrated: true }, { vendor: "nvidia", driverVersion: "580.95.05", drivesDisplay: false }],
      vulkan: { loaderBits: [64, 32], drivers: [{ bits: [64] }, { bits: [64] }] },
    });
  });

  test("a prefix is judged by the drive that it really lies on", async () => {
    const steam = steamHome({ games: [GAME] });
    const card = scratch();
    const fake = machineFolder({ mounts: [{ at: card, filesystem: "exfat" }] });
    const args = ["--problem", "does not start"];
    expect((await problems(steam.home, { fake, args })).join()).not.toContain("exfat");
    const data = dirname(steam.games[0].prefix);
    renameSync(data, join(card, "data"));
    symlinkSync(join(card, "data"), data);
    expect(await problems(steam.home, { fake, args })).toContain(`${card} is exfat.`);
  });
});

describe("logs", () => {
  test("only this game's last launch in Steam's console log is evidence", async () => {
    const steam = steamHome({ games: [GAME] });
    const launch = (id: string, ...lines: string[]) =>
      [`Adding process 1 for gameID ${id}`, ...lines, `Removing process 1 for gameID ${id}\n`].join("\n");
    const path = join(steam.root, "logs/console-linux.txt");
    put(path, launch(GAME.id, CAUSE) + launch(GAME.id) + launch("620", CAUSE));
    expect(await problems(steam.home)).toEqual([]);
    put(path, launch(GAME.id, CAUSE) + launch("620"));
    expect(await problems(steam.home)).toContain(CAUSE);
  });

  test("a missing --log exits 2 and names the file", async () => {
    const { code, stderr } = await funfa([...PLAN, "--log", "gone.log"], { home: steamHome({ games: [GAME] }).home });
    expect(code).toBe(2);
    expect(stderr).toContain("gone.log: it does not exist");
  });

  test("a 30 GB log shows progress, gives its cause, and says what was skipped", async () => {
    const { home } = steamHome({ games: [GAME] });
    const file = openSync(join(home, `steam-${GAME.id}.log`), "w");
    writeSync(file, `${CAUSE}\n`, GB / 2);
    writeSync(file, "the end\n", 30 * GB);
    closeSync(file);
    const { code, text } = await inTerminal(PLAN, { home }).finish();
    expect(code).toBe(0);
    for (const words of [`Reading steam-${GAME.id}.log`, "30.0 GB, so only its first and last", "vcrun2022"]) {
      expect(text).toContain(words);
    }
  });
});

test("folders that cannot be read raise no alarm", async () => {
  const steam = steamHome({ games: [{ ...GAME, exe: "bin/Game.exe" }] });
  const [{ folder, prefix }] = steam.games;
  const closed = [join(folder, "bin"), join(prefix, "drive_c/windows"), join(steam.root, "logs")];
  for (const path of closed) {
    mkdirSync(path, { recursive: true });
    chmodSync(path, 0);
  }
  // Without its capabilities, root is kept out as well.
  const wrapper = isolation(["--unshare-pid", "--proc", "/proc", "--cap-drop", "ALL"]);
  const found = await problems(steam.home, { wrapper, args: ["--problem", "does not start"] });
  for (const path of closed) chmodSync(path, 0o755);
  expect(found.join()).not.toContain("missing");
});
