import type { FunfaError } from "@funfa/plan/error";
import type { Game, SettingName, SteamInputMode } from "@funfa/plan/game";
import { Effect } from "effect";
import type { Evaluate } from "./debugger.ts";
import { INPUT_MODES, PLAYER_PRIORITY } from "./stored.ts";

/** One game's settings in the memory of a running Steam. */
export interface LiveSettings {
  /** Null when this client does not tell. */
  read(name: SettingName): Effect.Effect<string | null, FunfaError>;
  /** True once the value has been read back. */
  write(name: SettingName, value: string): Effect.Effect<boolean, FunfaError>;
}

const DETAILS = [
  "strLaunchOptions",
  "strShortcutLaunchOptions",
  "strCompatToolName",
  "nCompatToolPriority",
  "eEnableThirdPartyControllerConfiguration",
] as const;
type Details = Partial<Record<(typeof DETAILS)[number], unknown>> | null | undefined;

const READ_BACKS = 20;

/** Steam may call back before `RegisterForAppDetails` has returned. */
const detailsScript = (appId: number): string => `new Promise((resolve) => {
  const finish = (value) => { resolve(value); Promise.resolve().then(() => registration?.unregister?.()); };
  const registration = SteamClient.Apps.RegisterForAppDetails(${appId}, (details) =>
    finish(Object.fromEntries(${JSON.stringify(DETAILS)}.map((key) => [key, details?.[key]]))));
  setTimeout(() => finish(null), 2000);
})`;

function valueIn(details: Details, game: Game, name: SettingName): unknown {
  if (name === "steamInput") return INPUT_MODES[details?.eEnableThirdPartyControllerConfiguration as number];
  if (name === "launchOptions") {
    return (
      (game.launcher === "shortcut" && details?.strShortcutLaunchOptions) ||
      (details?.strLaunchOptions ?? details?.strShortcutLaunchOptions)
    );
  }
  if (typeof details?.nCompatToolPriority !== "number") return null;
  return details.nCompatToolPriority >= PLAYER_PRIORITY ? details.strCompatToolName : "";
}

export function liveSettings(evaluate: Evaluate, game: Game): LiveSettings {
  const appId = Number(game.id);
  const setters = {
    proton: "SpecifyCompatTool",
    launchOptions: game.launcher === "shortcut" ? "SetShortcutLaunchOptions" : "SetAppLaunchOptions",
    steamInput: "SetThirdPartyControllerConfiguration",
  };
  const read: LiveSettings["read"] = (name) =>
    Effect.map(evaluate(detailsScript(appId)), (details) => {
      const value = valueIn(details as Details, game, name);
      return typeof value === "string" ? value : null;
    });
  const write = Effect.fnUntraced(function* (name: SettingName, value: string) {
    const argument = JSON.stringify(name === "steamInput" ? INPUT_MODES.indexOf(value as SteamInputMode) : value);
    // Valve removes functions without notice. A call that throws gives no value.
    if (!(yield* evaluate(`(SteamClient.Apps.${setters[name]}(${appId}, ${argument}), true)`))) return false;
    for (let tries = 0; tries < READ_BACKS; tries++) {
      if ((yield* read(name)) === value) return true;
      yield* Effect.sleep("150 millis");
    }
    return false;
  });
  return { read, write };
}
