import { realPathOrSame } from "@funfa/gate/real-path";
import { namesSaves, savesIn } from "@funfa/plan/save-names";
import type { Step } from "@funfa/plan/step";
import { Effect, type Scope } from "effect";
import type { Briefing } from "../agent.ts";
import { holdsFile, isLogin, isOnlyTheGame } from "./private-files.ts";

export const BLINDFOLDED =
  "Files and output are withheld from here on, as a step has handled a save or a file that may hold a login.";

/** What the model may be shown of the machine. */
export interface Sight {
  show(text: string): string;
  isBlindfolded(): boolean;
}

function handlesPrivate(step: Step, { dossier, gate }: Briefing): boolean {
  if (step.kind !== "apply_command") return false;
  const { folder } = gate.territory;
  return (
    (folder !== null && !isOnlyTheGame(realPathOrSame(folder), dossier)) ||
    namesSaves(step) ||
    step.writes.some((given) => holdsFile(gate, given, (root, path) => savesIn(path) !== null || isLogin(root, path)))
  );
}

/**
 * Tells whether a step has handled a file that `bash` would not show. It may have printed it or copied it anywhere, in
 * any encoding, so from then on the model is shown no output and no file.
 */
export const watchSteps = Effect.fnUntraced(function* (
  briefing: Briefing,
): Effect.fn.Return<() => boolean, never, Scope.Scope> {
  let blindfolded = false;
  const stop = briefing.events.follow((event) => {
    if (event.type === "step_started") blindfolded ||= handlesPrivate(event.step, briefing);
  });
  yield* Effect.addFinalizer(() => Effect.sync(stop));
  return () => blindfolded;
});
