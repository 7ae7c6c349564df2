import type { FunfaError } from "@funfa/plan/error";
import { addDllOverride } from "@funfa/plan/launch-options/edit";
import { dllOverrides, variableValue } from "@funfa/plan/launch-options/parse";
import { Effect } from "effect";
import type { Workshop } from "../applier.ts";
import type { Changes, Done } from "../executor.ts";

/** The load order that the launch options give a DLL, such as "n,b". */
export const orderIn = (options: string, dll: string): string | undefined =>
  dllOverrides(variableValue(options, "WINEDLLOVERRIDES") ?? "").get(dll);

/** Ends a step that put libraries beside the game: Wine loads its own in their place until it is told otherwise. */
export const preferGamesDlls = Effect.fnUntraced(function* (
  { game, gate }: Workshop,
  changes: Changes,
  dlls: readonly string[],
  done: string,
): Effect.fn.Return<Done, FunfaError> {
  const had = game.launchOptions;
  const ignored = dlls.filter((dll) => !orderIn(had, dll)?.startsWith("n"));
  if (ignored.length === 0) return { status: "applied", detail: done };
  const options = ignored.reduce((text, dll) => addDllOverride(text, dll), had);
  if (gate.judge({ surface: "set_launch_options", subject: options }).action === "deny") {
    const detail = `${done} Your rules keep funfa from setting the launch options, and it loads only with these:`;
    return { status: "for_you", detail, paste: options };
  }
  const set = yield* changes.setSetting("launchOptions", options, had);
  const names = ignored.map((dll) => `${dll}.dll`).join(", ");
  const rest = set.status === "applied" ? `The launch options now load ${names}.` : `To load ${names}: ${set.detail}`;
  return { ...set, detail: `${done} ${rest}` };
});
