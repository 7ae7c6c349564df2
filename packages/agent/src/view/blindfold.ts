import { Effect, type Scope } from "effect";
import type { Briefing } from "../agent.ts";
import { reachesLogin } from "./logins.ts";

export const BLINDFOLDED =
  "Files and output are withheld from here on, as a command ran beside a file that may hold a login.";

/** What the model may be shown of the machine. */
export interface Sight {
  show(text: string): string;
  isBlindfolded(): boolean;
}

/**
 * Tells whether a command has run within reach of a login. It may have printed it or copied it anywhere, in any
 * encoding, so from then on the model is shown no output and no file.
 */
export const watchCommands = Effect.fnUntraced(function* ({
  dossier,
  gate,
  events,
}: Briefing): Effect.fn.Return<() => boolean, never, Scope.Scope> {
  let blindfolded = false;
  const stop = events.follow((event) => {
    if (event.type !== "step_started" || event.step.kind !== "apply_command") return;
    try {
      blindfolded ||= reachesLogin(event.step, dossier, gate);
    } catch {
      blindfolded = true;
    }
  });
  yield* Effect.addFinalizer(() => Effect.sync(stop));
  return () => blindfolded;
});
