import { existsSync } from "node:fs";
import { join } from "node:path";
import { FunfaError } from "@funfa/plan/error";
import { makeEvents } from "@funfa/plan/event";
import { interruptions } from "@funfa/run/interruptions";
import { openSession, type Session } from "@funfa/run/session";
import { Cause, Effect, Exit } from "effect";
import type { Call } from "./arguments.ts";
import { places } from "./places.ts";
import { activity } from "./terminal/activity.ts";
import { tell } from "./terminal/page.ts";
import { terminalPlayer } from "./terminal/player.ts";
import { personIsThere } from "./terminal/screen.ts";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Runs a command's work. The first Ctrl-C lets it roll back and clean up; a second one ends it at once. */
export async function runToEnd<T>(work: Effect.Effect<T, FunfaError>): Promise<T> {
  const stop = new AbortController();
  // Not `once`: pi's file locks listen too, and kill the process when they find that no other listener is left.
  for (const signal of STOP_SIGNALS) process.on(signal, () => (stop.signal.aborted ? process.exit(130) : stop.abort()));
  const exit = await Effect.runPromiseExit(work, { signal: stop.signal });
  activity.rest();
  if (Exit.isSuccess(exit)) return exit.value;
  throw stop.signal.aborted ? new FunfaError("cancelled", "Stopped.") : Cause.squash(exit.cause);
}

const told = new Set<string>();

/** Names the launchers' files that could not be read, each once. One of them may be why a game was not found. */
export function tellWarnings({ launchers }: Session): void {
  for (const warning of launchers.warnings().filter((each) => !told.has(each))) {
    told.add(warning);
    tell(warning);
  }
}

export async function withSession<T>(
  { command, flags }: Call,
  work: (session: Session) => Effect.Effect<T, FunfaError>,
): Promise<T> {
  const mayLoadPlugins = existsSync(join(places.config, "plugins"));
  if (flags.json && mayLoadPlugins) (await import("./terminal/reserve-stdout.ts")).reserveStdout();
  const events = makeEvents();
  events.follow((event) => activity.follow(event));
  if (command !== "apply" && command !== "undo") for (const line of interruptions(places)) tell(line);
  const opened = openSession({
    places,
    events,
    player: personIsThere() ? terminalPlayer : null,
    offline: flags.offline === true,
    dryRun: flags["dry-run"] === true,
    bypassConfirms: flags["bypass-confirms"] === true,
    agent: flags.agent,
  });
  return runToEnd(
    Effect.flatMap(opened, (session) =>
      Effect.ensuring(
        work(session),
        Effect.sync(() => tellWarnings(session)),
      ),
    ),
  );
}
