import { describe, expect, test } from "bun:test";
import { appendFileSync, existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { decisionsOf } from "../../../packages/gate/src/review-log.ts";
import { put } from "../../../packages/plan/test/support/scratch.ts";
import { applying, command, SAVE } from "./support/applying.ts";

const edit = (path, old, fresh) => ({ kind: "edit", path, old, new: fresh });
const options = (text) => ({ kind: "set_launch_options", options: text });
const RESET = { kind: "reset_prefix" };

const journalOf = (it, run) => join(it.state, "runs", run, "journal.jsonl");
const linesOf = (it, run) => it.read(journalOf(it, run)).trim().split("\n").map(JSON.parse);

/** Leaves the journal as a kill after these lines would have. */
function killedAfter(it, run, lines) {
  put(journalOf(it, run), lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  put(join(it.state, "active", run), "");
}

describe("two runs undone out of order", () => {
  test.each([
    [edit("game.ini", "30", "60"), edit("game.ini", "60", "90")],
    [options("%command% -a"), options("%command% -a -b")],
    [RESET, RESET],
    [RESET, edit(`/prefix/${SAVE}`, "first", "edited")],
  ])("the first waits for the second: %j", async (earlier, later) => {
    const it = applying();
    const before = it.files();
    const [first, second] = [await it.apply([earlier]), await it.apply([later])];
    const early = await it.undo(first.run);
    expect(early.statuses).toEqual(["left"]);
    expect(early.said).toContain(`Run ${second.run} has changed`);
    expect([(await it.undo()).run, (await it.undo()).run, (await it.undo()).run]).toEqual([
      second.run,
      first.run,
      null,
    ]);
    expect(it.files()).toEqual(before);
  });

  test("leave no folder that the first made and the second filled", async () => {
    const it = applying();
    const before = it.files();
    const runs = [await it.apply([edit("mods/x/a.cfg", "", "a")]), await it.apply([edit("mods/x/b.cfg", "", "b")])];
    for (const { run } of runs) expect((await it.undo(run)).statuses).toEqual(["undone"]);
    expect(it.files()).toEqual(before);
  });
});

describe("a renamed file keeps its new name", () => {
  const rename = command("mv slot.sav slot.old", "slot.sav", "slot.old");

  test("once the game has taken the old one", async () => {
    const it = applying({ files: { "slot.sav": "old save" } });
    await it.apply([rename]);
    put(it.inGame("slot.sav"), "new save");
    expect((await it.undo()).statuses).toEqual(["left"]);
    expect([it.read(it.inGame("slot.sav")), it.read(it.inGame("slot.old"))]).toEqual(["new save", "old save"]);
  });

  test("once the backups are pruned, though settings still go back", async () => {
    const it = applying({ files: { "slot.sav": "old save" } });
    const { run } = await it.apply([options("%command% -a"), rename]);
    await it.history(run, "--prune");
    expect((await it.undo()).statuses).toEqual(["left", "undone"]);
    expect(it.read(it.inGame("slot.old"))).toBe("old save");
  });
});

describe("a new prefix", () => {
  test.each([
    ["AppData/Local/Game/Local Storage/leveldb/000003.log", "left"],
    ["AppData/Local/Microsoft/Xlive/Content/1/save", "left"],
    ["AppData/LocalLow/Maker/Game/Player.log", "undone"],
  ])("in which the game wrote %s is %s", async (path, status) => {
    const it = applying();
    await it.apply([RESET]);
    const written = put(it.inPrefix(`drive_c/users/steamuser/${path}`), "progress");
    expect((await it.undo()).statuses).toEqual([status]);
    expect(existsSync(written)).toBe(status === "left");
  });

  test("goes back with its own version, or Proton would take it for a downgrade and empty it", async () => {
    const it = applying();
    const before = it.files();
    await it.apply([RESET]);
    for (const name of ["version", "config_info", "tracked_files"]) put(it.inPrefix(`../${name}`), "a newer Proton's");
    expect((await it.undo()).statuses).toEqual(["undone"]);
    expect(it.files()).toEqual(before);
  });

  test("is swapped in and out with no moment in which it is missing", async () => {
    const it = applying();
    const flag = put(join(it.steam.home, "watching"), "");
    const script = 'echo; while [ -e "$1" ]; do [ -e "$0" ] || exit 1; done';
    const watcher = Bun.spawn(["sh", "-c", script, it.game.prefix, flag]);
    await watcher.stdout.getReader().read();
    const { run, statuses } = await it.apply([RESET]);
    expect([statuses, (await it.undo()).statuses]).toEqual([["applied"], ["undone"]]);
    renameSync(flag, `${flag}.over`);
    expect(await watcher.exited).toBe(0);
    expect(linesOf(it, run).find(({ change }) => change?.type === "tree").change.oldInode).toBeString();
  });

  test("that a kill left among the backups is not swapped in by the recovery", async () => {
    const it = applying();
    const before = it.files();
    const { run } = await it.apply([RESET]);
    const lines = linesOf(it, run).slice(0, -1);
    const { path, kept } = lines.at(-1).change;
    renameSync(path, `${kept}.new`);
    renameSync(kept, path);
    renameSync(`${kept}.new`, kept);
    killedAfter(it, run, lines);
    expect((await it.undo()).statuses).toEqual(["undone"]);
    expect(it.files()).toEqual(before);
  });
});

describe("after a kill", () => {
  test("the same plan file applies again", async () => {
    const it = applying();
    const { run } = await it.apply([options("%command% -a")]);
    killedAfter(it, run, linesOf(it, run).slice(0, -1));
    expect((await it.apply([options("%command% -a")])).statuses).toEqual(["applied"]);
    expect(it.steam.launchOptionsOf(it.game.id)).toBe("%command% -a");
  });

  test("a half-undone run is applied afresh in one go", async () => {
    const it = applying();
    const { run } = await it.apply([edit("game.ini", "30", "60"), edit("new.cfg", "", "a")]);
    const applied = it.files();
    await it.undo();
    const lines = linesOf(it, run);
    put(it.inGame("game.ini"), "[Video]\nFps=60\n");
    killedAfter(it, run, lines.slice(0, lines.findIndex(({ type }) => type === "settled") + 1));
    const again = await it.resume(run);
    expect([again.code, again.statuses]).toEqual([0, ["applied", "applied"]]);
    expect(it.files()).toEqual(applied);
  });
});

test("apply RUN retries the step that failed, and not the model's failed repair", async () => {
  const it = applying();
  const { run } = await it.apply([edit("late.ini", "a", "b")]);
  const step = { title: "Repair", ...command("touch stray", "stray") };
  const outcome = { status: "failed" };
  const repair = [
    { type: "begin", index: 1, step },
    { type: "end", at: Date.now(), outcome },
  ];
  appendFileSync(journalOf(it, run), repair.map((line) => `${JSON.stringify(line)}\n`).join(""));
  put(it.inGame("late.ini"), "a");
  const again = await it.resume(run);
  expect([again.code, again.statuses, existsSync(it.inGame("stray"))]).toEqual([0, ["applied", "proposed"], false]);
});

test("a plan file meets the community's sources only when the rules might vouch for its words", async () => {
  const it = applying();
  expect((await it.apply([edit("game.ini", "30", "60")])).json.sources).toEqual([]);
  const manual = await it.apply([{ kind: "manual", instructions: "Plug in the controller." }]);
  expect(manual.json.sources).not.toEqual([]);
});

test("a refused plan is in the review log", async () => {
  const it = applying();
  const plan = it.planFile([options("touch x; %command%"), edit("/prefix/user.reg", "a", "b")]);
  const { run } = await it.resume(plan);
  expect(decisionsOf(it.steam.places, run).map(({ surface, decision }) => `${surface} ${decision}`)).toEqual([
    "set_launch_options denied",
    "edit denied",
  ]);
});
