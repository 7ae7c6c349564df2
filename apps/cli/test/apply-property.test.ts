import { expect, test } from "bun:test";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { windowsProgram } from "../../../packages/launchers/test/support/game-files.ts";
import { apart, applying, command, SAVE, until } from "./support/applying.ts";

const word = fc.stringMatching(/^[A-Za-z][A-Za-z0-9é]{0,5}$/);
const path = fc.constantFrom(
  ...["game.ini", "wide.ini", "data/a.cfg", "data/deep/new.cfg", "fresh/one/two.ini"],
  ...[`/prefix/${SAVE}`, "/prefix/drive_c/users/steamuser/AppData/Local/Game/Engine.ini"],
);
const kind = (name, fields = {}) => fc.record({ kind: fc.constant(name), ...fields });

const fileStep = fc.oneof(
  kind("edit", { path, old: fc.constantFrom("", "Fps"), new: word }),
  kind("set_ini", {
    path,
    section: fc.constantFrom("Video", "New"),
    key: fc.constantFrom("Fps", "B"),
    value: word,
    readOnly: fc.boolean(),
  }),
  kind("set_registry", {
    key: fc.constantFrom(
      "HKCU\\Software\\Wine\\DllOverrides",
      "HKCU\\Software\\Wine\\AppDefaults\\ACBSP.exe\\DllOverrides",
    ),
    name: fc.constantFrom("dinput8", "winhttp"),
    value: fc.constantFrom("native,builtin", "builtin"),
  }),
  fc.tuple(path, path).map(([from, to]) => command(`mv -f ${from} ${to} || true`, from, to)),
  fc.constantFrom(
    command("rm -rf data", "data"),
    command("rm -rf data && echo flat > data", "data"),
    command("rm -f game.ini && mkdir -p game.ini/x", "game.ini"),
    command("chmod -R go= data || true", "data"),
    command("cp loader.exe copy.exe", "copy.exe"),
  ),
  kind("reset_prefix"),
);
const settingSteps = fc.subarray([
  { kind: "set_proton", tool: "proton_9" },
  { kind: "set_launch_options", options: 'WINEDLLOVERRIDES="winhttp=n,b" %command% -windowed' },
  { kind: "set_steam_input", mode: "on" },
]);
const settings = fc.record(
  {
    proton: fc.constant("proton_experimental"),
    launchOptions: fc.constantFrom("", "-windowed"),
    steamInput: fc.constant("off"),
    card: fc.boolean(),
  },
  { requiredKeys: [] },
);
const files = {
  "wide.ini": Buffer.from("\ufeff[Video]\r\nFps=1", "utf16le"),
  "data/a.cfg": "Fps\n",
  "data/deep/b.bin": Buffer.from([0, 255, 1]),
  "loader.exe": windowsProgram(),
};
const onItsOwnDrive = (it) => ({ wrapper: apart("--bind", it.library, it.library) });

test("any plan, followed at once by undo, leaves every byte and mode as it was", async () => {
  const applied = new Set();
  const plans = fc.tuple(settings, settingSteps, fc.array(fileStep, { minLength: 1, maxLength: 6 }));
  const property = fc.asyncProperty(plans, async ([given, first, rest]) => {
    const it = applying({ ...given, files });
    chmodSync(it.inGame("data/a.cfg"), 0o755);
    chmodSync(it.inGame("data/deep"), 0o750);
    const more = given.card ? onItsOwnDrive(it) : {};
    const before = it.files();
    const { json, run } = await it.apply([...first, ...rest], more);
    for (const step of json.steps) if (step.status === "applied") applied.add(step.kind);
    const { code, statuses } = await it.undo(existsSync(join(it.state, "runs", run)) ? run : undefined, more);
    expect([code, ...statuses.filter((status) => status !== "undone")]).toEqual([0]);
    expect(it.files()).toEqual(before);
  });
  await fc.assert(property, { seed: 4, numRuns: 40 });
  expect(applied.size).toBe(8);
}, 300_000);

const KILLED_PLAN = [
  { kind: "edit", path: "fresh/one/new.ini", old: "", new: "made" },
  { kind: "set_proton", tool: "proton_9" },
  { kind: "set_ini", path: "wide.ini", section: "Video", key: "Fps", value: "60" },
  { kind: "reset_prefix" },
  command("mv data moved && sed -i s/30/60/ game.ini", "data", "moved", "game.ini"),
  { kind: "set_launch_options", options: "PROTON_LOG=1 %command%" },
  { kind: "set_registry", key: "HKCU\\Software\\Wine", name: "Version", value: "win7" },
];
const timeless = (state) => JSON.parse(JSON.stringify(state).replace(/\] \d{10}\\n/g, "]\\n"));

test.each([1, 2, 3, 4])(
  "50 kills at random points of an apply lose nothing, seed %d",
  async (seed) => {
    const it = applying({ files, card: seed % 2 === 0 });
    const more = seed % 2 === 0 ? onItsOwnDrive(it) : {};
    const plan = it.planFile(KILLED_PLAN);
    const before = it.files();
    const whole = await it.resume(plan, more);
    expect(whole.code).toBe(0);
    const after = timeless(it.files());
    const journalOf = (run) => join(it.state, "runs", run, "journal.jsonl");
    const lines = (run) => readFileSync(journalOf(run), "utf8").split("\n");
    const applyLines = lines(whole.run).length;
    await it.undo(undefined, more);
    const undoLines = lines(whole.run).length - applyLines;

    /** Kills funfa a moment after its journal has grown by `count` lines. */
    async function kill(args, count, microseconds) {
      const { child, done } = it.start(args, more);
      const active = () => readdirSync(join(it.state, "active"))[0];
      const start = args[0] === "undo" ? lines(args[1]).length : 2;
      let run = args[0] === "undo" ? args[1] : undefined;
      await until(() => {
        run ??= active();
        return child.exitCode !== null || (run && lines(run).length >= start + count);
      });
      for (const end = Bun.nanoseconds() + microseconds * 1000; Bun.nanoseconds() < end; );
      child.kill("SIGKILL");
      await done;
      return run;
    }

    const draws = await fc.sample(fc.noBias(fc.tuple(fc.nat(1000), fc.nat(1000), fc.nat(3000), fc.nat(3))), {
      seed,
      numRuns: 500,
    });
    const stepsHit = new Set();
    let kills = 0;
    for (const [applyAt, undoAt, microseconds, way] of draws) {
      if (kills === 50) break;
      rmSync(join(it.state, "runs"), { recursive: true });
      await kill(["apply", plan], 1 + (applyAt % (applyLines - 3)), microseconds);
      const [run] = readdirSync(join(it.state, "runs"));
      const count = (type) => lines(run).filter((line) => line.startsWith(`{"type":"${type}"`)).length;
      if (count("end") < KILLED_PLAN.length) {
        kills++;
        stepsHit.add(count("begin"));
      }
      // Each file is as it was or as it will be. Only the registry has a third state, between two steps.
      for (const [name, state] of Object.entries(timeless(it.files()))) {
        if (name.includes(".funfa-partial-") || name.endsWith("user.reg")) continue;
        expect([timeless(before[name] ?? null), after[name]], name).toContain(state);
      }

      if (way === 0) {
        expect((await it.resume(run, more)).code).toBe(0);
        expect(timeless(it.files())).toEqual(after);
      } else if (way === 1) await kill(["undo", run], 1 + (undoAt % undoLines), microseconds);
      const undone = await it.undo(run, more);
      expect(
        undone.statuses.filter((status) => status !== "undone"),
        undone.said,
      ).toEqual([]);
      expect(it.files()).toEqual(before);
      expect([...new Bun.Glob("**/staging").scanSync({ cwd: it.steam.home, dot: true, onlyFiles: false })]).toEqual([]);
      rmSync(join(it.state, "active"), { recursive: true });
      mkdirSync(join(it.state, "active"));
    }
    expect(kills).toBe(50);
    expect(stepsHit.size).toBeGreaterThanOrEqual(5);
  },
  600_000,
);
