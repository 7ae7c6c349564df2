import { describe, expect, test } from "bun:test";
import { appendFileSync, chmodSync, chownSync, existsSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { treeState } from "../../../packages/apply/test/support/tree-state.ts";
import { put, scratch } from "../../../packages/plan/test/support/scratch.ts";
import { apart, applying, command, until } from "./support/applying.ts";

const EDIT = { kind: "edit", path: "game.ini", old: "30", new: "60" };
const OPTIONS = { kind: "set_launch_options", options: "PROTON_LOG=1 %command%" };
const SLOW = command("echo x > slow.txt; sleep 50", "slow.txt");
const journalOf = (it, run) => join(it.state, "runs", run, "journal.jsonl");

/** Starts a run, and waits until its command is at work. */
async function midCommand(it, more?) {
  const started = it.start(["apply", it.planFile([EDIT, SLOW])], more);
  // The first step's staging folder can vanish while it is being searched.
  const search = () => [...new Bun.Glob("runs/*/staging/*/root/slow.txt").scanSync(it.state)].length;
  await until(() => it.read(it.inGame("game.ini")).includes("60") && Promise.try(search).catch(() => 0));
  return { ...started, run: readdirSync(join(it.state, "active"))[0] };
}

describe("a drive", () => {
  /** Runs funfa with `folder` on a drive that is full to the last byte, then copies that drive to `after`. */
  function full(folder) {
    const [seed, after] = [scratch(), scratch()];
    const script = `cp -a ${seed}/. "$0"; cat /dev/zero > "$0/filler" 2>/dev/null
      "$@"; code=$?; rm "$0/filler"; cp -a "$0/." ${after}; exit $code`;
    const drive = ["--bind", folder, seed, "--size", "8388608", "--tmpfs", folder];
    return { after, wrapper: [...apart(...drive), "sh", "-c", script, folder] };
  }

  test.each([EDIT, OPTIONS, command("rm game.ini", "game.ini"), { kind: "reset_prefix" }])(
    "that is full stops $kind with everything as it was",
    async (step) => {
      const it = applying();
      const { wrapper, after } = full(it.steam.root);
      const { code, statuses, said } = await it.apply([step], { wrapper });
      expect([code, statuses]).toEqual([1, ["failed"]]);
      expect(said).toContain("Free some space");
      expect(treeState(after)).toEqual(treeState(it.steam.root));
    },
  );

  test("that is full under funfa's own folder stops the run before any change", async () => {
    const it = applying();
    const before = it.files();
    put(join(it.steam.home, ".local/state/other"));
    const { code, said } = await it.apply([EDIT], { wrapper: full(join(it.steam.home, ".local/state")).wrapper });
    expect(code).toBe(1);
    expect(said).toContain("the drive is full");
    expect(it.files()).toEqual(before);
  });

  test.each([EDIT, command("rm game.ini", "game.ini"), { kind: "reset_prefix" }])(
    "that is read-only stops $kind with everything as it was",
    async (step) => {
      const it = applying({ card: true });
      const before = it.files();
      const { code, statuses, said } = await it.apply([step], { wrapper: apart("--ro-bind", it.library, it.library) });
      expect([code, statuses]).toEqual([1, ["failed"]]);
      expect(said).toContain("the drive is read-only");
      expect(it.files()).toEqual(before);
    },
  );

  test("that is unplugged makes undo wait for it", async () => {
    const it = applying({ card: true });
    const before = it.files();
    await it.apply([{ kind: "edit", path: "new.ini", old: "", new: "x" }]);
    renameSync(it.library, `${it.library}.away`);
    expect((await it.undo()).said).toContain("Plug in its drive");
    renameSync(`${it.library}.away`, it.library);
    expect((await it.undo()).statuses).toEqual(["undone"]);
    expect(it.files()).toEqual(before);
  });
});

test("a step that fails halfway is rolled back", async () => {
  const it = applying({ files: { "locked/a.txt": "a" } });
  chmodSync(it.inGame("locked"), 0o555);
  const before = it.files();
  const step = command("echo 1 > game.ini; echo 2 > locked/a.txt", "game.ini", "locked/a.txt");
  const wrapper = apart("--unshare-user", "--uid", "1000", "--gid", "1000", "--cap-drop", "ALL");
  const { statuses, said, run } = await it.apply([step, OPTIONS], { wrapper });
  expect(statuses).toEqual(["failed", "proposed"]);
  expect(said).toContain("permission was denied");
  expect(it.read(journalOf(it, run))).toContain('"as":"reverted"');
  expect(it.files()).toEqual(before);
  chmodSync(it.inGame("locked"), 0o755);
});

test.skipIf(process.getuid() !== 0)("root leaves another user's files alone", async () => {
  const it = applying();
  const before = it.files();
  chownSync(it.inGame("game.ini"), 1234, 1234);
  chownSync(it.steam.files.localConfig, 1234, 1234);
  for (const step of [EDIT, OPTIONS]) expect((await it.apply([step])).said).toContain("running as root");
  expect(it.files()).toEqual(before);

  const other = applying();
  chownSync(other.steam.home, 1234, 1234);
  expect((await other.apply([EDIT])).code).toBe(3);
  expect(existsSync(other.state)).toBe(false);
});

describe("while one run is at work", () => {
  test("another changes nothing, and a kill frees the lock for a different game's run to clear up", async () => {
    const it = applying();
    const other = it.steam.addGame({ id: "570", name: "Other" });
    const { child, done, run } = await midCommand(it);
    for (const second of await Promise.all([it.apply([OPTIONS]), it.undo(run)])) {
      expect([second.code, second.json.error.code]).toEqual([1, "busy"]);
    }
    expect(it.steam.launchOptionsOf(it.game.id)).toBeUndefined();
    expect((await it.history(run)).json.state).toBe("applied");

    child.kill("SIGKILL");
    await done;
    const journal = it.read(journalOf(it, run));
    expect((await it.history(run)).json.state).toBe("interrupted");
    expect(it.read(journalOf(it, run))).toBe(journal);

    const next = await it.resume(it.planFile([OPTIONS], other.id));
    expect(next.statuses).toEqual(["applied"]);
    expect(next.said).toContain("rolled back");
    expect((await it.history(run)).statuses).toEqual(["applied", "failed"]);
    expect(readdirSync(join(it.state, "runs", run))).not.toContain("staging");
  });

  test("Ctrl-C rolls its step back and keeps the earlier ones", async () => {
    const it = applying();
    const signal = join(scratch(), "signal");
    const script = 'env --default-signal=INT "$@" & until [ -e "$0" ]; do sleep 0.02; done; kill -INT $!; wait $!';
    const { done, run } = await midCommand(it, { wrapper: [...apart(), "sh", "-c", script, signal] });
    put(signal);
    await done;
    const history = await it.history(run);
    expect([history.json.state, history.statuses]).toEqual(["applied", ["applied", "failed"]]);
    expect(existsSync(it.inGame("slow.txt"))).toBe(false);
    expect(readdirSync(join(it.state, "runs", run))).not.toContain("staging");
  });
});

test("runs started together each see the other's change whole", async () => {
  const it = applying({ files: { count: "" } });
  const results = await Promise.all([1, 2, 3].map(() => it.apply([command("echo >> count", "count")])));
  for (const { statuses, json } of results) expect(json.error?.code ?? statuses[0]).toMatch(/^(applied|busy)$/);
  expect(it.read(it.inGame("count"))).toHaveLength(results.filter(({ code }) => code === 0).length);
});

describe("the journal", () => {
  test("may end in a torn line", async () => {
    const it = applying();
    const before = it.files();
    const { run } = await it.apply([EDIT]);
    appendFileSync(journalOf(it, run), '{"type":"begin","ind');
    expect((await it.undo()).statuses).toEqual(["undone"]);
    expect(it.files()).toEqual(before);
    expect((await it.history(run)).json.state).toBe("undone");
  });

  test.each([
    ['"version":1', '"version":2', "newer funfa"],
    ['{"type":"change"', "{oops", "journal.jsonl:3"],
  ])("is refused when %s has become %s", async (old, fresh, words) => {
    const it = applying();
    const { run } = await it.apply([EDIT]);
    put(journalOf(it, run), it.read(journalOf(it, run)).replace(old, fresh));
    const { code, said } = await it.undo(run);
    expect(code).toBe(1);
    expect(said).toContain(words);
    expect(it.read(it.inGame("game.ini"))).toContain("60");
  });

  test("restores nothing from a damaged backup", async () => {
    const it = applying();
    const { run } = await it.apply([EDIT]);
    const backups = join(it.state, "runs", run, "backup");
    put(join(backups, readdirSync(backups)[0]), "rot");
    const { code, said } = await it.undo();
    expect([code, it.read(it.inGame("game.ini"))]).toEqual([1, "[Video]\nFps=60\n"]);
    expect(said).toContain("is damaged");
  });
});
