import { closeSync, mkdtempSync, openSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { isAbsolute, join } from "node:path";
import { explain, FunfaError, messageOf } from "@funfa/plan/error";
import type { Places } from "@funfa/plan/places";
import { Effect } from "effect";
import { profile } from "./sandbox/profile.ts";
import { systemCallFilter } from "./sandbox/system-calls.ts";

export interface Mount {
  /** A file or folder that exists. */
  from: string;
  to: string;
  writable?: boolean;
}

export interface SandboxJob {
  argv: string[];
  /** Inside the sandbox. */
  cwd: string;
  /** In order: a later one may lie over a part of an earlier one. */
  mounts: Mount[];
  seconds: number;
  outputBytes: number;
  /** The largest file that the command may write. */
  fileBytes?: number;
  /** A folder to show in place of /sys, or null to show none. */
  sys?: string | null;
}

export interface SandboxResult {
  /** Null when a limit stopped the command. */
  exitCode: number | null;
  /** Standard output and error, as they came. */
  output: string;
  stopped: "time" | "output" | null;
}

/** Starts bubblewrap with no environment, and with the system-call filter on descriptor 3. */
function launch<T>(places: Places, job: SandboxJob, spawn: (command: string[], filter: number) => T): T {
  const PATH = (places.env.PATH ?? "/usr/bin:/bin").split(":").filter(isAbsolute).join(":");
  const bwrap = PATH && Bun.which("bwrap", { PATH });
  if (!bwrap) throw new FunfaError("refused", "bubblewrap is not installed");
  const filter = systemCallFilter();
  if (!filter) throw new FunfaError("refused", `funfa has no sandbox for ${process.arch} processors`);
  const folder = mkdtempSync(join(tmpdir(), "funfa-"));
  let descriptor: number | undefined;
  try {
    writeFileSync(join(folder, "filter"), filter);
    descriptor = openSync(join(folder, "filter"), "r");
    return spawn([bwrap, ...profile(places, job, 3)], descriptor);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
    rmSync(folder, { recursive: true });
  }
}

function tryProfile(places: Places): string | null {
  const job = { argv: ["true"], cwd: "/", mounts: [], seconds: 10, outputBytes: 0 };
  try {
    const { success, stderr } = launch(places, job, (command, filter) =>
      Bun.spawnSync(command, { env: {}, stdio: ["ignore", "ignore", "pipe", filter], timeout: job.seconds * 1000 }),
    );
    return success ? null : `bubblewrap does not work here (${stderr.toString().trim() || "it gave no reason"})`;
  } catch (cause) {
    return messageOf(cause);
  }
}

const problems = new WeakMap<Places, string | null>();

/** Why commands cannot be confined on this machine; null when they can. Found by running the real profile, once. */
export function sandboxProblem(places: Places): string | null {
  if (!problems.has(places)) problems.set(places, tryProfile(places));
  return problems.get(places) ?? null;
}

const start = (places: Places, job: SandboxJob) =>
  launch(places, job, (command, filter) => Bun.spawn(command, { env: {}, stdio: ["ignore", "pipe", "pipe", filter] }));

async function collect(child: ReturnType<typeof start>, job: SandboxJob): Promise<SandboxResult> {
  let stopped: SandboxResult["stopped"] = null;
  const stop = (limit: "time" | "output"): void => {
    stopped ??= limit;
    child.kill("SIGKILL");
  };
  const timer = setTimeout(stop, job.seconds * 1000, "time");
  const chunks: Uint8Array[] = [];
  let room = job.outputBytes;
  const drain = async (stream: ReadableStream<Uint8Array>): Promise<void> => {
    for await (const chunk of stream) {
      if (room > 0) chunks.push(chunk.subarray(0, room));
      room -= chunk.length;
      if (room < 0) stop("output");
    }
  };
  const [exitCode] = await Promise.all([child.exited, drain(child.stdout), drain(child.stderr)]).finally(() =>
    clearTimeout(timer),
  );
  return { exitCode: stopped ? null : exitCode, output: new TextDecoder().decode(Buffer.concat(chunks)), stopped };
}

/** Runs one command with no network, sockets or environment. Interrupting it kills everything that it started. */
export const runSandboxed = Effect.fnUntraced(function* (
  places: Places,
  job: SandboxJob,
): Effect.fn.Return<SandboxResult, FunfaError> {
  const problem = sandboxProblem(places);
  if (problem) return yield* Effect.fail(new FunfaError("refused", `No command can be run safely: ${problem}.`));
  const failed = (cause: unknown): FunfaError => explain(cause, `run ${job.argv[0]}`, "failed");
  return yield* Effect.acquireUseRelease(
    Effect.try({ try: () => start(places, job), catch: failed }),
    (child) => Effect.tryPromise({ try: () => collect(child, job), catch: failed }),
    (child) =>
      Effect.promise(() => {
        child.kill("SIGKILL");
        return child.exited;
      }),
  );
});
