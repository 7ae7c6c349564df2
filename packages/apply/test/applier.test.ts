import { describe, expect, test } from "bun:test";
import { chmodSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import { windowsProgram } from "../../launchers/test/support/game-files.ts";
import { put } from "../../plan/test/support/scratch.ts";
import { carryOverrides } from "../src/carry-overrides.ts";
import { openChanges } from "../src/changes.ts";
import { hashFile } from "../src/disk/entry.ts";
import { openApplier } from "../src/open.ts";
import { programCheck } from "../src/program-check.ts";
import { interruptedRuns, listRuns, pastFixes, readRun, recordRun } from "../src/runs.ts";
import { undoRun } from "../src/undo.ts";
import { openWorkbench } from "../src/workbench.ts";
import { treeState } from "./support/tree-state.ts";
import { aWorkshop, inScope, planOf } from "./support/workshop.ts";

const EDIT = { kind: "edit", title: "Edit", path: "a.ini", old: "b\nc", new: "x\ny\nz" };
const undo = (workshop, dryRun = false) => Effect.runPromise(undoRun(workshop, { dryRun }));

/** Runs `body` as the one step of a run. With `ends` false the step is left open, as a kill leaves it. */
function asStep(workshop, body, ends = true) {
  recordRun(workshop.places, workshop.run, workshop.game, planOf(EDIT));
  return inScope(function* () {
    const workbench = yield* openWorkbench(workshop, workshop.run, "asked");
    workbench.journal.write([{ type: "begin", index: 0, step: EDIT }]);
    yield* body(openChanges(workbench, workshop.game));
    if (ends) workbench.journal.write([{ type: "end", at: Date.now(), outcome: { status: "applied" } }]);
  });
}

test("a step reports its diff size, is applied once, and a repair is appended", async () => {
  const { workshop, events } = aWorkshop({ files: { "a.ini": "a\nb\nc\n" } });
  const { places, run, game } = workshop;
  const repair = { ...EDIT, path: "b.ini", old: "" };
  recordRun(places, "only-planned", game, planOf(EDIT));
  await inScope(function* () {
    const { apply } = yield* openApplier(workshop, planOf(EDIT));
    for (const outcome of [apply(EDIT, 0), apply(EDIT, 0), apply(repair)]) {
      expect(yield* outcome).toEqual({ status: "applied" });
    }
  });
  expect(events.filter(({ type }) => type === "step_finished")).toMatchObject([
    { linesAdded: 3, linesRemoved: 2 },
    { linesAdded: 3, linesRemoved: 0 },
  ]);
  expect(listRuns(places).map(({ state }) => state)).toEqual(["applied", "planned"]);
  expect(pastFixes(places, game.id)).toEqual([
    { run, appliedAt: expect.any(Number), findings: [], steps: [EDIT, repair], undoneAt: null },
  ]);
  expect(pastFixes(places, "1")).toEqual([]);

  expect(await undo(workshop, true)).toEqual([
    { title: "Edit", status: "proposed", detail: `Moves ${game.folder}/b.ini to the backups` },
    { title: "Edit", status: "proposed", detail: `Puts back ${game.folder}/a.ini` },
  ]);
  expect(readRun(places, run).state).toBe("applied");
  await undo(workshop);
  expect(pastFixes(places, game.id)[0].undoneAt).toBeNumber();
});

test("launch options keep the overrides that an install of the same run added, and nobody else's", () => {
  const after = 'WINEDLLOVERRIDES="winhttp=n,b" %command% -a';
  const change = { type: "setting", name: "launchOptions", before: { value: "-a" }, after };
  const by = (kind) => ({ attempts: [{ step: { kind }, changes: [{ change }] }] });
  expect(carryOverrides(by("install_archive"), "%command% -b", "-a", after)).toBe(after.replace("-a", "-b"));
  expect(carryOverrides(by("install_archive"), "%command% -b", "-a", `${after} -mine`)).toBeNull();
  expect(carryOverrides(by("set_executable"), "%command% -b", "-a", after)).toBeNull();
});

test("a run's name cannot lead out of the runs' folder", () => {
  const { places, game } = aWorkshop().workshop;
  recordRun(places, "real", game, planOf());
  expect(() => readRun(places, "../runs/real")).toThrow("There is no run");
});

test("program code passes only when it came from the allow-list or is the game's own", async () => {
  const { workshop, steam } = aWorkshop({ files: { "notes.txt": "echo hello", "own.bak": windowsProgram(32) } });
  const inGame = (name) => join(workshop.game.folder, name);
  const check = (name, content, mode = 0o644) => {
    const staged = put(join(steam.home, "staged"), content);
    chmodSync(staged, mode);
    return programCheck(workshop)(inGame(name), staged);
  };
  expect(check("own.dll", windowsProgram(32))).toBe(0o644);
  expect(() => check("new.dll", "MZ new")).toThrow("allow-list");
  await asStep(workshop, (changes) => Effect.sync(() => changes.trust([hashFile(join(steam.home, "staged"))])));
  expect(check("new.dll", "MZ new")).toBe(0o644);

  chmodSync(inGame("notes.txt"), 0o755);
  expect(() => check("start.sh", "echo hello", 0o755)).toThrow("a script");
  expect(check("start", "echo hello", 0o755)).toBe(0o644);
});

describe("what an outside program changes", () => {
  const SAVE = "drive_c/users/steamuser/slot.sav";

  function watched() {
    const { workshop } = aWorkshop({ prefix: { [SAVE]: "first" } });
    const at = (path) => join(workshop.game.prefix, path);
    symlinkSync("/proton/msvcp.dll", at("drive_c/windows/system32/msvcp.dll"));
    const registry = readFileSync(at("user.reg"), "utf8");
    const program = Effect.sync(() => {
      rmSync(at("drive_c/windows/system32/msvcp.dll"));
      put(at("drive_c/windows/system32/msvcp.dll"), "native");
      put(at("drive_c/Program Files/New/a.txt"), "new");
      rmSync(at("drive_c/windows/syswow64"), { recursive: true });
      put(at("user.reg"), `${registry}\n[Software\\\\Wine] 1\n"A"="b"\n`);
    });
    return { workshop, at, program, registry, paths: [at("drive_c"), at("user.reg")] };
  }

  test("is undone, the registry by key", async () => {
    const { workshop, at, program, registry, paths } = watched();
    const before = treeState(at("drive_c"));
    await asStep(workshop, (changes) => changes.watch(paths, program));
    const save = '[Software\\\\Game] 2\n"Level"="9"\n';
    put(at("user.reg"), readFileSync(at("user.reg"), "utf8") + save);
    expect(await undo(workshop)).toEqual([{ title: "Edit", status: "undone" }]);
    expect(treeState(at("drive_c"))).toEqual(before);
    expect(readFileSync(at("user.reg"), "utf8")).toBe(`${registry}\n${save}`);
  });

  test("is rolled back after a kill, but not what the game has written since", async () => {
    const { workshop, at, program, paths } = watched();
    const before = treeState(workshop.game.prefix);
    await asStep(
      workshop,
      (changes) => Effect.ignore(changes.watch(paths, Effect.andThen(program, Effect.fail("killed")))),
      false,
    );
    expect(interruptedRuns(workshop.places)).toEqual([workshop.run]);
    put(at(SAVE), "second");
    await Bun.sleep(600);
    put(at("drive_c/later.sav"), "later");

    await Effect.runPromise(Effect.scoped(openApplier({ ...workshop, run: "next" }, planOf())));
    expect(interruptedRuns(workshop.places)).toEqual([]);
    const since = { [SAVE]: "file 644 second", "drive_c/later.sav": "file 644 later" };
    expect(treeState(workshop.game.prefix)).toEqual({ ...before, ...since });
  });
});
