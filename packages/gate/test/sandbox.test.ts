import { describe, expect, test } from "bun:test";
import {
  closeSync,
  constants,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  statSync,
} from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import { placesFrom } from "../../plan/src/places.ts";
import { put, scratch } from "../../plan/test/support/scratch.ts";
import { runSandboxed, sandboxProblem } from "../src/sandbox.ts";
import { aGate, step } from "./support/gate.ts";

const home = scratch();
const places = placesFrom({ PATH: process.env.PATH, A_KEY: "canary" }, home);
const job = (line, more = {}) => ({
  argv: ["bash", "-c", line],
  cwd: "/tmp",
  mounts: [],
  seconds: 20,
  outputBytes: 100_000,
  ...more,
});
const run = (line, more) => Effect.runPromise(runSandboxed(places, job(line, more)));
const asGame = (from, writable = false) => ({ mounts: [{ from, to: "/game", writable }], cwd: "/game" });

describe("inside the sandbox", () => {
  test("a read-only mount can be read, and only a writable one changed", async () => {
    const game = scratch();
    put(join(game, "a"), "seen");
    expect(await run("cat a; touch b /usr/b /b /dev/b 2>/dev/null", asGame(game))).toEqual({
      exitCode: 1,
      output: "seen",
      stopped: null,
    });
    expect(readdirSync(game)).toEqual(["a"]);
    expect((await run("mv a b", asGame(game, true))).exitCode).toBe(0);
    expect(readdirSync(game)).toEqual(["b"]);
  });

  test("the system is described, and the player is not", async () => {
    const secret = put(join(home, "secret"), "canary");
    const game = join(home, "game");
    mkdirSync(game);
    const { output } = await run(
      `env; ls /etc /proc; cat /etc/os-release /proc/meminfo /proc/*/{environ,cmdline,mountinfo}; hostname`,
      asGame(game),
    );
    expect(output).toContain("MemTotal");
    expect(output).toContain("PRETTY_NAME");
    for (const hidden of ["canary", home, "passwd", "machine-id", "HOME="]) expect(output).not.toContain(hidden);
    expect((await run(`test -e ${secret} -o -e /run -o -e /home -o -e /sys/firmware`)).exitCode).toBe(1);
  });

  test("funfa's and pi's folders are covered where a mount holds them", async () => {
    const game = scratch();
    put(join(game, "pi/auth.json"), "canary");
    const inside = placesFrom({ PATH: process.env.PATH, PI_CODING_AGENT_DIR: join(game, "pi") }, home);
    expect((await Effect.runPromise(runSandboxed(inside, job("find .", asGame(game))))).output).toBe(".\n./pi\n");
  });

  test("the test's own port, socket and pipe are out of reach", async () => {
    const game = scratch();
    mkdirSync(join(game, "deep"));
    let connections = 0;
    const socket = { open: () => void connections++, data() {} };
    using tcp = Bun.listen({ hostname: "127.0.0.1", port: 0, socket });
    using _unix = Bun.listen({ unix: join(game, "deep/socket"), socket });
    Bun.spawnSync(["mkfifo", join(game, "deep/pipe")]);
    const pipe = openSync(join(game, "deep/pipe"), constants.O_RDONLY | constants.O_NONBLOCK);
    const line = `echo a > deep/pipe; echo a > /dev/tcp/127.0.0.1/${tcp.port}; find . -type s -o -type p | xargs -r stat -c %F`;
    const { output } = await run(line, asGame(game));
    expect(output).toContain("socket: Function not implemented");
    expect(output).not.toMatch(/^(socket|fifo)$/m);
    expect([connections, readSync(pipe, Buffer.alloc(8))]).toEqual([0, 0]);
    closeSync(pipe);
  });

  test("/sys can be a stand-in, or absent", async () => {
    const sys = scratch();
    put(join(sys, "class/dmi/id/product_name"), "Jupiter");
    expect((await run("cat /sys/class/dmi/id/product_name", { sys })).output).toBe("Jupiter");
    expect((await run("test -e /sys", { sys: null })).exitCode).toBe(1);
  });
});

describe("limits", () => {
  test("time, output and file size", async () => {
    expect(await run("sleep 60 & sleep 60", { seconds: 0.2 })).toMatchObject({ exitCode: null, stopped: "time" });
    expect(await run("yes", { outputBytes: 4 })).toEqual({ exitCode: null, output: "y\ny\n", stopped: "output" });
    const game = scratch();
    expect((await run("yes > a", { ...asGame(game, true), fileBytes: 1000 })).exitCode).not.toBe(0);
    expect(statSync(join(game, "a")).size).toBe(1000);
  });

  test("an interruption leaves nothing running", async () => {
    const game = scratch();
    const stop = new AbortController();
    const line = "setsid bash -c 'while :; do echo >> a; sleep 0.01; done' & wait";
    const running = Effect.runPromiseExit(runSandboxed(places, job(line, asGame(game, true))), { signal: stop.signal });
    while (!existsSync(join(game, "a"))) await Bun.sleep(5);
    stop.abort();
    await running;
    const written = readFileSync(join(game, "a"), "utf8");
    await Bun.sleep(100);
    expect(readFileSync(join(game, "a"), "utf8")).toBe(written);
  });
});

describe("with no working bubblewrap", () => {
  const failing = scratch();
  put(join(failing, "bwrap"), "#!/bin/sh\necho 'setting up uid map: Permission denied' >&2; exit 1", 0o755);

  test.each([
    [scratch(), "not installed"],
    [failing, "uid map"],
  ])("bash is withheld and apply_command denied (%#)", async (PATH, reason) => {
    const { gate, places } = aGate({ env: { PATH }, permission: { "*": "allow" } });
    expect(sandboxProblem(places)).toContain(reason);
    expect([gate.whollyDenied("bash"), gate.whollyDenied("edit")]).toEqual([true, false]);
    const judgement = gate.judgeStep({ step: step("apply_command", { argv: ["true"], writes: [] }) });
    expect(judgement).toMatchObject({ action: "deny", source: "floor", reason: expect.stringContaining(reason) });
    await expect(Effect.runPromise(runSandboxed(places, job("true")))).rejects.toThrow(reason);
  });
});
