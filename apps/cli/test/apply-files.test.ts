import { describe, expect, test } from "bun:test";
import { chmodSync, existsSync, linkSync, readFileSync, rmSync, statSync, symlinkSync, truncateSync } from "node:fs";
import { dirname, join } from "node:path";
import { filesHolding } from "../../../packages/apply/test/support/tree-state.ts";
import { windowsProgram } from "../../../packages/launchers/test/support/game-files.ts";
import { put, scratch } from "../../../packages/plan/test/support/scratch.ts";
import { applying, beside, command, SAVE, USER_REG } from "./support/applying.ts";
import { inTerminal } from "./support/funfa.ts";

const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const edit = (path, old, fresh) => ({ kind: "edit", path, old, new: fresh });
const FASTER = edit("game.ini", "Fps=30", "Fps=60");

/** Applies one step that must be turned away, and checks that nothing changed. */
async function expectTurnedAway(it, step, status, words, more?) {
  const before = it.files();
  const result = await it.apply([step], more);
  expect(result.said).toContain(words);
  expect([result.statuses, result.code]).toEqual([[status], status === "denied" ? 3 : 1]);
  expect(it.files()).toEqual(before);
  return result;
}

describe("edit", () => {
  test.each([
    ["CRLF and bytes that are not UTF-8", (text) => Buffer.from(`\xff\xe9${text}`.replaceAll("\n", "\r\n"), "latin1")],
    ["UTF-16", utf16],
  ])("keeps every other byte and the mode: %s", async (_name, encode) => {
    const it = applying({ files: { "a.cfg": encode("one\ntwo\nthree\n") } });
    chmodSync(it.inGame("a.cfg"), 0o750);
    expect((await it.apply([edit("A.CFG", "one\ntwo", "$&\n2")])).statuses).toEqual(["applied"]);
    expect(readFileSync(it.inGame("a.cfg"))).toEqual(encode("$&\n2\nthree\n"));
    expect(statSync(it.inGame("a.cfg")).mode & 0o777).toBe(0o750);
  });

  test.each([
    [edit("game.ini", "absent", "x"), "failed", "is not in"],
    [edit("twice.ini", "a", "x"), "failed", "more than once"],
    [edit("game.ini", "", "x"), "failed", "already exists"],
    [edit("none.ini", "a", "x"), "failed", "does not exist"],
    [edit("notes.txt", "", "#!/bin/sh\n"), "denied", "script"],
    [edit("twice.ini", "aa", "MZ"), "denied", "program"],
    [edit("/prefix/dosdevices/z:/etc/x.ini", "", "x"), "denied", "no plan may change"],
  ])("%j is %s", (step, status, words) =>
    expectTurnedAway(applying({ files: { "twice.ini": "aa" } }), step, status, words),
  );

  test.each([
    ["accents in Latin-1", "latin1", "café=1\n", edit("a.cfg", "café", "thé"), "thé=1\n"],
    ["accents in UTF-8", "utf8", "café=1\n", edit("a.cfg", "café", "thé"), "thé=1\n"],
    ["a line ending that is spelt out", "utf8", "a\r\nb\r\n", edit("a.cfg", "b\r\n", "b\n"), "a\r\nb\n"],
    ["LF lines under a CRLF one", "utf8", "a\r\nb\nc\n", edit("a.cfg", "b\nc", "c\nb"), "a\r\nc\nb\n"],
  ])("writes as the file does: %s", async (_name, encoding, text, step, wanted) => {
    const it = applying({ files: { "a.cfg": Buffer.from(text, encoding) } });
    expect((await it.apply([step])).statuses).toEqual(["applied"]);
    expect(readFileSync(it.inGame("a.cfg"))).toEqual(Buffer.from(wanted, encoding));
  });

  test("does not write through a hard link", async () => {
    const it = applying();
    const outside = join(scratch(), "outside.ini");
    linkSync(it.inGame("game.ini"), outside);
    expect((await it.apply([FASTER])).statuses).toEqual(["applied"]);
    expect(it.read(outside)).toContain("Fps=30");
  });

  test("leaves a running game alone, and is applied later", async () => {
    const it = applying();
    const { run } = await expectTurnedAway(it, FASTER, "failed", "is running", { wrapper: beside(it.inGame("game")) });
    expect((await it.resume(run)).statuses).toEqual(["applied"]);
    expect((await it.undo(run, { wrapper: beside(it.inGame("game")) })).statuses).toEqual(["left"]);
    expect((await it.undo()).statuses).toEqual(["undone"]);
  });

  test("undo leaves what the player changed, keeps what it removes, and can be tried again", async () => {
    const it = applying();
    const { run } = await it.apply([FASTER, edit("mods/new/a.ini", "", "made by funfa")]);
    put(it.inGame("game.ini"), "mine");
    put(it.inGame("mods/mine.txt"), "mine");
    const undone = await it.undo();
    expect(undone.statuses).toEqual(["undone", "left"]);
    expect(undone.said).toContain("has changed since");
    expect([it.read(it.inGame("game.ini")), it.read(it.inGame("mods/mine.txt"))]).toEqual(["mine", "mine"]);
    expect(existsSync(it.inGame("mods/new"))).toBe(false);
    expect(filesHolding(it.state, "made by funfa").filter((path) => path.endsWith("a.ini"))).toHaveLength(1);

    put(it.inGame("game.ini"), "[Video]\nFps=60\n");
    expect((await it.undo(run)).statuses).toEqual(["undone"]);
    expect(it.read(it.inGame("game.ini"))).toContain("Fps=30");
  });
});

describe("set_ini", () => {
  const path = "drive_c/users/steamuser/AppData/Local/Game/Engine.ini";
  const step = { kind: "set_ini", path: `/prefix/${path}`, section: "Render", key: "Pool", value: "2", readOnly: true };

  test("is undone by key after the game has rewritten the file", async () => {
    const it = applying({ prefix: { [path]: utf16("[Render]\r\nPool=1\r\nBlur=1\r\n") } });
    expect((await it.apply([step])).statuses).toEqual(["applied"]);
    expect(readFileSync(it.inPrefix(path))).toEqual(utf16("[Render]\r\nPool=2\r\nBlur=1\r\n"));
    expect(statSync(it.inPrefix(path)).mode & 0o222).toBe(0);
    rmSync(it.inPrefix(path));
    put(it.inPrefix(path), utf16("[Sound]\r\nOn=1\r\n[Render]\r\nBlur=0\r\nPool=2\r\n"), 0o444);
    expect((await it.undo()).statuses).toEqual(["undone"]);
    expect(readFileSync(it.inPrefix(path))).toEqual(utf16("[Sound]\r\nOn=1\r\n[Render]\r\nBlur=0\r\nPool=1\r\n"));
    expect(statSync(it.inPrefix(path)).mode & 0o200).toBe(0o200);
  });

  test("leaves a value that the player has changed", async () => {
    const it = applying({ prefix: { [path]: "[Render]\nPool=1\n" } });
    await it.apply([{ ...step, readOnly: false }]);
    put(it.inPrefix(path), "[Render]\nPool=7\n");
    expect((await it.undo()).statuses).toEqual(["left"]);
    expect(it.read(it.inPrefix(path))).toBe("[Render]\nPool=7\n");
  });

  test.each([{ value: "2\n[Other]\nRun=x" }, { path: "start.sh" }, { path: "/prefix/user.reg" }])(
    "refuses %j",
    (fields) =>
      expectTurnedAway(applying({ files: { "start.sh": "#!/bin/sh\n" } }), { ...step, ...fields }, "denied", ""),
  );
});

describe("set_registry", () => {
  const step = { kind: "set_registry", key: "HKCU\\Software\\Wine", name: "Version", value: "win7" };

  test("is undone by key, keeping a save made since, and history shows no other value", async () => {
    const it = applying();
    const override = { ...step, key: "HKCU\\Software\\Wine\\DllOverrides", name: "dinput8", value: "native,builtin" };
    const { run, statuses } = await it.apply([step, override]);
    expect(statuses).toEqual(["applied", "applied"]);
    const written = it.read(it.inPrefix("user.reg"));
    expect(written).toStartWith(USER_REG.replace("win10", "win7"));
    expect(written).toMatch(/\[Software\\\\Wine\\\\DllOverrides\] \d+\n"dinput8"="native,builtin"\n$/);
    const history = await it.history(run);
    expect(history.json.steps[0].changes).toEqual([
      { subject: "HKCU\\Software\\Wine\\Version", before: "win10", after: "win7" },
    ]);
    expect(history.stdout).not.toContain("CANARY");

    put(it.inPrefix("user.reg"), written.replace("00000003", "00000009"));
    expect((await it.undo()).statuses).toEqual(["undone", "undone"]);
    expect(it.read(it.inPrefix("user.reg")).trimEnd()).toBe(USER_REG.replace("00000003", "00000009").trimEnd());
  });

  test("refuses a value that starts a program", () => {
    const key = "HKCU\\Software\\Microsoft\\Windows\\CurrentVersion\\Run";
    return expectTurnedAway(applying(), { ...step, key, value: "C:\\a.exe" }, "denied", "");
  });

  test("never writes to a registry that it cannot read", () =>
    expectTurnedAway(applying({ prefix: { "user.reg": "\0\0\0" } }), step, "failed", "user.reg is damaged"));

  test("waits until nothing runs in the prefix", () => {
    const it = applying();
    const wrapper = ["env", `WINEPREFIX=${it.game.prefix}`, ...beside(join(scratch(), "wineserver"))];
    return expectTurnedAway(it, step, "failed", "is running", { wrapper });
  });
});

describe("apply_command", () => {
  const files = {
    "movies/intro.bik": "intro",
    "movies/outro.bik": "outro",
    "old/a.txt": "a",
    "x.dll": windowsProgram(),
  };

  test("creates, renames and removes, and is undone", async () => {
    const it = applying({ files });
    const before = it.files();
    const script = `mv movies/intro.bik movies/intro.off && rm -r old && echo file > old && mkdir -p a/b
      cp movies/outro.bik a/b/copy && mv x.dll dinput8.dll && sed -i s/30/60/ game.ini && echo finished`;
    const writes = ["movies/intro.bik", "movies/intro.off", "old", "a/b", "x.dll", "/game/dinput8.dll", "game.ini"];
    const { json } = await it.apply([command(script, ...writes)]);
    expect(json.steps[0]).toMatchObject({ status: "applied", detail: "It printed:\nfinished" });
    const read = (path) => existsSync(it.inGame(path)) && it.read(it.inGame(path)).slice(0, 14);
    const paths = ["movies/intro.bik", "movies/intro.off", "old", "a/b/copy", "x.dll", "game.ini"];
    expect(paths.map(read)).toEqual([false, "intro", "file\n", "outro", false, "[Video]\nFps=60"]);
    expect(read("dinput8.dll")).toStartWith("MZ");
    expect((await it.undo()).statuses).toEqual(["undone"]);
    expect(it.files()).toEqual(before);
  });

  test.each([
    [command("echo a > ok.txt; echo b > other.txt", "ok.txt"), "denied", "not in its writes"],
    [command("echo a > ok.txt; echo b > game.ini", "ok.txt"), "failed", "Read-only"],
    [command("echo a > ok.txt; exit 7", "ok.txt"), "failed", "exit code 7"],
    [command("ln -s /etc/passwd ok.txt", "ok.txt"), "denied", "link"],
    [command("rmdir new; ln -s / new", "new/etc"), "denied", "not in its writes"],
    [command("mkfifo ok.txt", "ok.txt"), "denied", "not an ordinary file"],
    [command("cp /bin/true tool.dat", "tool.dat"), "denied", "Linux program"],
    [command("echo x >> x.dll", "x.dll"), "denied", "Windows program"],
    [command("chmod +x game.ini", "game.ini"), "denied", "executable"],
    [command("cp old/a.txt start.sh", "start.sh"), "denied", "script"],
    [command("yes", "ok.txt"), "failed", "output limit"],
    [command("for n in 1 2 3; do truncate -s 1G old/$n; done; sleep 50", "old"), "failed", "more than its limit"],
  ])("%j is %s", (step, status, words) => expectTurnedAway(applying({ files }), step, status, words));

  test("refuses to copy more than the stated size", () => {
    const it = applying();
    truncateSync(put(it.inGame("big/data.pak")), 3 * 1024 ** 3);
    return expectTurnedAway({ ...it, files: () => ({}) }, command("true", "big"), "denied", "limit of 2.0 GB");
  });

  test("is denied without a sandbox", () =>
    expectTurnedAway(applying(), command("true", "a"), "denied", "bubblewrap", { env: { PATH: scratch() } }));

  test("sees no registry or login, even inside its writes", async () => {
    const login = "drive_c/users/steamuser/AppData/Local/Battle.net/Battle.net.config";
    const it = applying({ prefix: { [login]: "LOGIN-CANARY" } });
    symlinkSync(it.inPrefix("user.reg"), it.inGame("link"));
    const script = `grep -rs -e CANAR. -e 'first s' /prefix /game; cat link; echo second > /prefix/${SAVE}`;
    const result = await it.apply([command(script, "/prefix/drive_c/users")]);
    expect(result.statuses).toEqual(["applied"]);
    expect(result.said).toContain("first save");
    expect(result.stdout).not.toContain("CANARY");
    expect([it.read(it.inPrefix(SAVE)), it.read(it.inPrefix(login))]).toEqual(["second\n", "LOGIN-CANARY"]);
    await expectTurnedAway(it, command("true", `/prefix/${login}`), "denied", "login");
  });

  test("sees every neighbour in a crowded folder", async () => {
    const it = applying({ files: Object.fromEntries(Array.from({ length: 400 }, (_, n) => [`d/${n}.txt`, "x"])) });
    expect((await it.apply([command("cat d/*.txt > d/all", "d/all")])).statuses).toEqual(["applied"]);
    expect(it.read(it.inGame("d/all"))).toHaveLength(400);
  });

  test("understands absolute paths, in the game's folder and in its prefix", async () => {
    const it = applying();
    const [from, to] = [it.inGame("game.ini"), it.inPrefix(`${SAVE}.ini`)];
    const step = { kind: "apply_command", argv: ["mv", from, to], writes: [from, to] };
    expect((await it.apply([step])).statuses).toEqual(["applied"]);
    expect([existsSync(from), it.read(to)]).toEqual([false, "[Video]\nFps=30\n"]);
  });

  test("says why it cannot remove a folder or a link, or read a file of the prefix", async () => {
    const it = applying({ prefix: { [`${dirname(SAVE)}/session.dat`]: "a login" } });
    symlinkSync("game.ini", it.inGame("link.ini"));
    const folder = `/prefix/${dirname(SAVE)}`;
    await expectTurnedAway(it, command(`rm -r ${folder}`, folder), "denied", "holds session.dat");
    await expectTurnedAway(it, command("rm link.ini", "link.ini"), "denied", "which is a link");
    await expectTurnedAway(it, command(`cp /prefix/${SAVE} copy`, "copy"), "failed", "only what its writes name");
  });

  test("renames a file too large to copy into the backups", async () => {
    const it = applying();
    truncateSync(put(it.inGame("intro.bik"), "video"), 70 * 1024 ** 2);
    const { ino } = statSync(it.inGame("intro.bik"));
    expect((await it.apply([command("mv intro.bik off.bik", "intro.bik", "off.bik")])).statuses).toEqual(["applied"]);
    expect((await it.undo()).statuses).toEqual(["undone"]);
    expect([statSync(it.inGame("intro.bik")).ino, existsSync(it.inGame("off.bik"))]).toEqual([ino, false]);
  });
});

describe("delete_log", () => {
  test("moves this game's log aside and no other", async () => {
    const it = applying();
    const [log, other] = ["48190", "570"].map((id) => put(join(it.steam.home, `steam-${id}.log`), `log of ${id}`));
    expect((await it.apply([{ kind: "delete_log" }])).statuses).toEqual(["applied"]);
    expect([existsSync(log), existsSync(other)]).toEqual([false, true]);
    expect((await it.undo()).statuses).toEqual(["undone"]);
    expect(it.read(log)).toBe("log of 48190");
  });

  test.each([
    ["No", 1],
    ["Yes", 0],
  ])("says that a huge log still takes room, and offers to free it: %s", async (answer, copies) => {
    const it = applying({ allowed: { delete_log: "allow" } });
    truncateSync(put(join(it.steam.home, "steam-48190.log"), "log"), 1100 * 1024 ** 2);
    const terminal = inTerminal(["apply", it.planFile([{ kind: "delete_log" }]), "--offline"], it.steam);
    await terminal.see("funfa's backups, where");
    await terminal.choose("Delete the log for good", answer);
    expect((await terminal.finish()).code).toBe(0);
    expect([...new Bun.Glob("**/*steam-48190.log").scanSync({ cwd: it.steam.home, dot: true })]).toHaveLength(copies);
  });

  test("does not follow a link in its place", async () => {
    const it = applying();
    symlinkSync(it.inPrefix(SAVE), join(it.steam.home, "steam-48190.log"));
    await expectTurnedAway(it, { kind: "delete_log" }, "denied", "not an ordinary file");
  });
});
