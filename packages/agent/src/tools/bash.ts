import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Gate } from "@funfa/gate/gate";
import { type Mount, runSandboxed, type SandboxResult } from "@funfa/gate/sandbox";
import { explain } from "@funfa/plan/error";
import type { Places } from "@funfa/plan/places";
import { Type } from "@sinclair/typebox";
import { Effect, type Scope } from "effect";
import type { Briefing } from "../agent.ts";
import { untrusted } from "../prompt/untrusted.ts";
import { BLINDFOLDED, type Sight } from "../view/blindfold.ts";
import { buildMounts, LISTING } from "../view/mounts.ts";
import { defineTool, ifPermitted, refuse, type Tool } from "./tool.ts";

const SECONDS = 20;
const OUTPUT_BYTES = 16_000;

const DESCRIPTION =
  `Runs a command in a read-only sandbox, starting in /game, for up to ${SECONDS} s. It sees the system's programs, /sys, ` +
  "the game's folder as /game, and copies of the logs in /logs (proton.log, console.log, compat.log, where there are " +
  "any). /prefix holds only copies of the game's settings files: to look for any other file there, grep the list in " +
  `/prefix/${LISTING}. Saves and files that may hold a login are left out everywhere.`;

function ending({ exitCode, stopped }: SandboxResult): string {
  if (stopped === "time") return `Stopped after ${SECONDS} s.`;
  return stopped === "output" ? "Stopped: too much output. Narrow it with grep or head." : `Exit code ${exitCode}.`;
}

/** The tool as seen through any gate, which denies it wholly where bubblewrap does not work. The view is built on first use. */
export const openBash = Effect.fnUntraced(function* (
  places: Places,
  { dossier, gate: { territory }, events, sysFolder }: Briefing,
  { show, isBlindfolded }: Sight,
): Effect.fn.Return<(gate: Gate) => Tool, never, Scope.Scope> {
  // The real /sys would contradict fake hardware.
  const sys = sysFolder ?? (dossier.machine.faked === null ? undefined : null);
  let scratch: string | undefined;
  let mounts: Mount[] | undefined;
  const discard = () => {
    if (scratch) rmSync(scratch, { recursive: true, force: true });
    [scratch, mounts] = [undefined, undefined];
  };
  // A repair must see the files as the last step left them.
  const stopFollowing = events.follow(({ type }) => type === "step_finished" && discard());
  yield* Effect.addFinalizer(() => Effect.andThen(Effect.sync(stopFollowing), Effect.sync(discard)));
  const view = Effect.try({
    try: () => {
      scratch ??= mkdtempSync(join(tmpdir(), "funfa-view-"));
      mounts ??= buildMounts(scratch, dossier, territory, show);
      return mounts;
    },
    catch: (cause) => explain(cause, "prepare the sandbox"),
  });

  const run = Effect.fnUntraced(function* (command: string) {
    if (isBlindfolded()) return yield* refuse(BLINDFOLDED);
    const seen = yield* view;
    const result = yield* runSandboxed(places, {
      argv: ["bash", "--noprofile", "--norc", "-c", command],
      cwd: seen.some(({ to }) => to === "/game") ? "/game" : "/",
      mounts: seen,
      seconds: SECONDS,
      outputBytes: OUTPUT_BYTES,
      sys,
    });
    return `${untrusted("command output", result.output.trimEnd())}\n${ending(result)}`;
  });

  return (gate) =>
    defineTool({
      name: "bash",
      description: DESCRIPTION,
      parameters: Type.Object({ command: Type.String({ minLength: 1, maxLength: 8000 }) }),
      hidden: () => gate.whollyDenied("bash") || isBlindfolded(),
      admit: ({ command }) => ifPermitted(gate.permit({ surface: "bash", subject: command }), run(command)),
    });
});
