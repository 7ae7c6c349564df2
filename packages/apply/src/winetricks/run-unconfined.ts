import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { attempt as orNull } from "@funfa/files/paths";
import { isDesktopVariable } from "@funfa/plan/desktop-variables";
import { FunfaError } from "@funfa/plan/error";
import type { Places } from "@funfa/plan/places";
import { formatDuration } from "@funfa/plan/units";
import { Effect } from "effect";
import { searchPath } from "../find-program.ts";
import { attempt } from "../workbench.ts";

export interface Command {
  argv: string[];
  env: Record<string, string>;
}

const KEPT_CHARACTERS = 4000;
const POLL_MS = 50;
/** Wine writes its registry as it ends, a few seconds after its last program. */
const SETTLE_MS = 15_000;
const GRACE_MS = 3000;

/** winetricks makes its own downloads. A proxy with a password in it is not passed on. */
const NETWORK_VARIABLE = /^((https?|no)_proxy|SSL_CERT_(FILE|DIR))$/i;
/** Where the player keeps winetricks and its downloads, and whether protontricks may use Steam's runtime. */
const OWN_SETTING = /^(WINETRICKS|W_CACHE|STEAM_RUNTIME)$/;

/** The command's input is a pipe from funfa, which closes even when funfa is killed, and takes the command with it. */
const WATCHDOG = 'exec 3<&0; (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&- 2>&1';

function environment(places: Places): Record<string, string> {
  const isPassedOn = ([name, value = ""]: [string, string | undefined]): boolean =>
    isDesktopVariable(name) || OWN_SETTING.test(name) || (NETWORK_VARIABLE.test(name) && !value.includes("@"));
  return { ...Object.fromEntries(Object.entries(places.env).filter(isPassedOn)), PATH: searchPath(places) };
}

/** Wine's processes leave their process group, so they are known by a value in their environment. */
const marked = (mark: string): number[] =>
  (orNull(() => readdirSync("/proc")) ?? [])
    .filter((pid) => /^\d+$/.test(pid) && orNull(() => readFileSync(`/proc/${pid}/environ`).includes(mark)))
    .map(Number);

async function endMarked(mark: string, patienceMs: number): Promise<void> {
  const stages = [
    [null, patienceMs],
    ["SIGTERM", GRACE_MS],
    ["SIGKILL", GRACE_MS],
  ] as const;
  for (const [signal, waitMs] of stages) {
    if (signal) for (const pid of marked(mark)) orNull(() => process.kill(pid, signal));
    for (const until = Date.now() + waitMs; marked(mark).length > 0 && Date.now() < until; ) await Bun.sleep(POLL_MS);
  }
}

/** Runs a program outside the sandbox, with no keys in reach of its environment. All that it started ends with it. */
export const runUnconfined = Effect.fnUntraced(function* (places: Places, { argv, env }: Command, limitMs: number) {
  const mark = randomUUID();
  const start = () =>
    Bun.spawn(["/bin/sh", "-c", WATCHDOG, "sh", ...argv], {
      env: { ...environment(places), ...env, STARTED_BY_FUNFA: mark },
      cwd: places.home,
      detached: true,
      stdio: ["pipe", "pipe", "ignore"],
    });
  let patienceMs = 0;
  const child = yield* Effect.acquireRelease(attempt(`start ${argv[0]}`, start), ({ stdin }) =>
    Effect.promise(async () => {
      await stdin.end();
      await endMarked(mark, patienceMs);
    }),
  );
  let output = "";
  const drained = (async () => {
    for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
      output = (output + text).slice(-KEPT_CHARACTERS);
    }
  })();
  const tooLong = new FunfaError("failed", `winetricks was stopped at its time limit of ${formatDuration(limitMs)}.`);
  const exitCode = yield* Effect.timeoutOrElse(
    Effect.promise(() => child.exited),
    { duration: limitMs, orElse: () => Effect.fail(tooLong) },
  );
  patienceMs = SETTLE_MS;
  // What it left running may hold the pipe open.
  yield* Effect.promise(() => Promise.race([drained, Bun.sleep(4 * POLL_MS)]));
  return { exitCode, output };
}, Effect.scoped);
