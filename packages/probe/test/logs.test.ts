import { describe, expect, test } from "bun:test";
import { closeSync, openSync, readdirSync, readFileSync, symlinkSync, utimesSync, writeSync } from "node:fs";
import { join } from "node:path";
import { Effect, Exit, Fiber } from "effect";
import { GB, MB } from "../../plan/src/units.ts";
import { put, scratch } from "../../plan/test/support/scratch.ts";
import { LINES_PER_SIGN } from "../src/logs/kept-lines.ts";
import { CHUNK_BYTES } from "../src/logs/log-bytes.ts";
import { reading, readOne, texts } from "./support/logs.ts";

const RULE = "======================";
const HEADER = `${RULE}\nProton: 1760000000 proton-10.0-3\nSteamGameId: 4000000\nCommand: ['/games/Game.exe']\nPATH: /usr/bin\n${RULE}\n`;
const CAUSE = String.raw`err:module:import_dll Library mfc140u.dll (which is needed by L"Z:\\Game.exe") not found`;
const TRACE = "100.000:0020:0024:trace:seh:call_handler calling handler\n";

/** A file of `size` bytes that takes no room on disk, but for the lines at the given places. */
function sparseLog(size: number, lines: [number, string][]) {
  const path = join(scratch(), "steam-4000000.log");
  const file = openSync(path, "w");
  for (const [at, line] of [...lines, [size - 1, ""] as const]) writeSync(file, `${line}\n`, at);
  closeSync(file);
  return path;
}

describe("a Proton log", () => {
  test("gives its header, its signs and its last words", async () => {
    expect(await readOne("proton", `${HEADER}${TRACE}1.5:0a:0b:${CAUSE}\nbye\nbye\n${TRACE}`)).toMatchObject({
      header: { Proton: "1760000000 proton-10.0-3", SteamGameId: "4000000", Command: "['/games/Game.exe']" },
      headerOnly: false,
      lines: [{ text: `1.5:0a:0b:${CAUSE}`, count: 1 }],
      tail: expect.arrayContaining([`1.5:0a:0b:${CAUSE}`, "bye"]),
      skippedBytes: 0,
    });
  });

  test("is header-only when nothing follows", async () => {
    expect((await readOne("proton", `${HEADER}\n`)).headerOnly).toBe(true);
    expect((await readOne("proton", `${HEADER}${TRACE}`)).headerOnly).toBe(false);
  });

  test("reads the same with a byte-order mark, CRLF and colours", async () => {
    const clean = await readOne("proton", `${HEADER}${CAUSE}\n`);
    const messy = await readOne("proton", `\ufeff${HEADER}\x1b[31m${CAUSE}\x1b[0m\n`.replaceAll("\n", "\r\n"));
    expect([messy.header, messy.lines, messy.tail]).toEqual([clean.header, clean.lines, clean.tail]);
  });

  test("counts a line once for each time it came, whatever its time and thread, and however many signs it holds", async () => {
    const line = "VK_ERROR_DEVICE_LOST: Permission denied";
    const log = await readOne("proton", `1.001:0020:0024:err:${line}\n99.5:013c:01f0:err:${line}\n`);
    expect(log.lines).toEqual([{ text: `1.001:0020:0024:err:${line}`, count: 2 }]);
  });

  test("keeps lines that differ only in a version", async () => {
    const lines = [CAUSE, CAUSE.replace("140u", "120u")];
    expect(texts(await readOne("proton", lines.join("\n")))).toEqual(lines);
  });

  test("finds a sign that another thread wrote into the middle of a trace", async () => {
    expect(texts(await readOne("proton", `1.0:20:24:trace:seh:unwind ${CAUSE}\n`))[0]).toEndWith(CAUSE);
  });

  test("keeps a rare line amid floods of another sign and of its own", async () => {
    const word = (n: number) =>
      n.toString(20).replace(/./g, (digit) => "ghijklmnopqrstuvwxyz"[Number.parseInt(digit, 20)]);
    const flood = Array.from(
      { length: 5000 },
      (_, n) => `VK_ERROR_DEVICE_LOST in ${word(n)}\nerr:module:import_dll at 0x${n.toString(16)}\n`,
    ).join("");
    const log = await readOne("proton", `${flood}${CAUSE}\n${flood}${TRACE.repeat(20_000)}`);
    expect(texts(log)).toContain(CAUSE);
    expect(log.lines.length).toBeLessThan(2 * LINES_PER_SIGN);
  });

  test("finds a line exactly once wherever it lies across two chunks", async () => {
    for (let before = 0; before <= CAUSE.length; before += 7) {
      const log = await readOne("proton", `${"x".repeat(CHUNK_BYTES - before - 1)}\n${CAUSE}`);
      expect(log.lines).toEqual([{ text: CAUSE, count: 1 }]);
    }
  });

  test("survives junk, invalid UTF-8 and a single huge line", async () => {
    const junk = Buffer.alloc(5 * MB, "\xff\xfe\x80 junk \x01", "latin1");
    const log = await readOne("proton", Buffer.concat([junk, Buffer.from(CAUSE), junk]));
    expect(texts(log)).toEqual([expect.stringContaining(CAUSE)]);
    expect([...texts(log), ...log.tail].filter((text) => text.length > 1000 || /\p{Cc}/u.test(text))).toEqual([]);
  });

  test("of several, only the newest is read", async () => {
    const [old, current] = ["old", "current"].map((name) => put(join(scratch(), name), CAUSE));
    utimesSync(old, 1000, 1000);
    const logs = await Effect.runPromise(reading({ logs: [old, current].map((path) => ({ kind: "proton", path })) }));
    expect(logs.map((log) => log.path)).toEqual([current]);
  });
});

describe("a huge log", () => {
  test("is read at its head and tail, with a notice, and with progress while timers still run", async () => {
    const size = 50 * GB + 123;
    const path = sparseLog(size, [
      [GB - MB, "head: Permission denied"],
      [25 * GB, "middle: Permission denied"],
      [size - GB + MB, "tail: Permission denied"],
    ]);
    const events = [];
    let ticks = 0;
    const timer = setInterval(() => ticks++, 1);
    const [log] = await Effect.runPromise(
      reading({ givenLog: path, emit: (event) => events.push({ ...event, ticks }) }),
    );
    clearInterval(timer);
    expect(texts(log)).toEqual(["head: Permission denied", "tail: Permission denied"]);
    expect(log.skippedBytes).toBe(size - 2 * GB);
    expect(events.at(-1).text).toBe("steam-4000000.log is 50.0 GB, so only its first and last 1.0 GB were read.");
    expect(events.at(-2)).toMatchObject({ type: "progress", doneBytes: 2 * GB, totalBytes: 2 * GB });
    expect(events.at(-2).ticks).toBeGreaterThan(0);
  });

  test("of Steam's is still cut to the launch", async () => {
    const path = sparseLog(300 * MB, [
      [MB, "before: Permission denied"],
      [50 * MB, "\nAdding process 1 for gameID 4000000"],
      [100 * MB, "ours: Permission denied"],
      [150 * MB, "\nRemoving process 1 for gameID 4000000"],
      [200 * MB, "after: Permission denied"],
    ]);
    const [log] = await Effect.runPromise(reading({ logs: [{ kind: "console", path }] }));
    expect(texts(log)).toEqual(["ours: Permission denied"]);
  });

  test("can be interrupted", async () => {
    const progress = [];
    const fiber = Effect.runFork(reading({ givenLog: sparseLog(2 * GB, []), emit: (event) => progress.push(event) }));
    await Effect.runPromise(Fiber.interrupt(fiber));
    expect(Exit.hasInterrupts(await Effect.runPromise(Fiber.await(fiber)))).toBe(true);
    expect(progress.at(-1).doneBytes).toBeLessThan(2 * GB);
  });
});

describe("--log", () => {
  const fifo = () => {
    const path = join(scratch(), "pipe");
    Bun.spawnSync(["mkfifo", path]);
    return path;
  };

  test.each([
    ["a missing file", () => join(scratch(), "none.log"), "it does not exist"],
    ["a folder", scratch, "is a folder"],
    ["a FIFO", fifo, "not a plain file"],
  ])("%s is a usage error", async (_, make, reason) => {
    const givenLog = make();
    const error = await Effect.runPromise(Effect.flip(reading({ givenLog })));
    expect(error.code).toBe("usage");
    expect(error.message).toContain(reason);
    expect(error.message).toContain(givenLog);
  });

  test("a FIFO where the launcher's log belongs is passed over", async () => {
    expect(await Effect.runPromise(reading({ logs: [{ kind: "proton", path: fifo() }] }))).toEqual([]);
  });

  test("naming the Proton log does not read it twice", async () => {
    const path = put(join(scratch(), "steam-4000000.log"), CAUSE);
    symlinkSync(path, `${path}.link`);
    const logs = await Effect.runPromise(reading({ logs: [{ kind: "proton", path }], givenLog: `${path}.link` }));
    expect(logs.map((log) => log.kind)).toEqual(["proton"]);
  });
});

describe("logs from real Wine", () => {
  const folder = join(import.meta.dir, "fixtures/wine");
  const signs = [
    "import_dll",
    "nimplemented function",
    "Wine Mono",
    "res=-9",
    "by zero",
    "E5005",
    "kernel32.dll,",
    "owned",
  ];

  test.each(readdirSync(folder).filter((name) => name.endsWith(".log")))(
    "%s keeps the lines with a sign",
    async (name) => {
      const content = readFileSync(join(folder, name), "utf8");
      const wanted = [...new Set(content.split("\n").filter((line) => signs.some((sign) => line.includes(sign))))];
      expect(wanted.length === 0).toBe(name === "healthy.log");
      expect(texts(await readOne("proton", content, { signs }))).toEqual(wanted);
    },
  );
});
