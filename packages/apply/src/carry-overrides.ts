import { addDllOverride } from "@funfa/plan/launch-options/edit";
import { dllOverrides, variableValue } from "@funfa/plan/launch-options/parse";
import { type Story, stands } from "./journal/story.ts";

const overridesIn = (options: string): Map<string, string> =>
  dllOverrides(variableValue(options, "WINEDLLOVERRIDES") ?? "");

/**
 * A step that installs DLLs adds overrides which no plan could foresee. When only such steps of this run have turned
 * `expected` into `present`, returns `wanted` with those overrides added; otherwise null.
 */
export function carryOverrides({ attempts }: Story, wanted: string, expected: string, present: string): string | null {
  let reached = expected;
  for (const { step, changes } of attempts) {
    if (step.kind !== "install_archive" && step.kind !== "install_tool") continue;
    for (const { change } of changes.filter(stands)) {
      if (change.type === "setting" && change.name === "launchOptions" && change.before.value === reached) {
        reached = change.after;
      }
    }
  }
  if (reached !== present) return null;
  const had = overridesIn(expected);
  return [...overridesIn(present)]
    .filter(([dll, order]) => had.get(dll) !== order)
    .reduce((options, [dll, order]) => addDllOverride(options, dll, order), wanted);
}
