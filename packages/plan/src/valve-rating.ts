import type { ValveRating } from "./community.ts";

/** Valve's test results in a player's words. */
const RESULTS = new Map(
  Object.entries({
    UnsupportedAntiCheatConfiguration: "Its anti-cheat is not set up to allow Linux",
    UnsupportedAntiCheat_Other: "It uses an anti-cheat or online service that does not allow Linux",
    UnsupportedGraphicsPerformance: "It runs too slowly at any graphics setting",
    SteamOSDoesNotSupport: "Valve has not got it running yet",
    SteamOSDoesNotSupport_VR: "It is a VR game",
    SteamOSDoesNotSupport_Software: "It is software that Valve does not support on this device",
    SteamOSDoesNotSupport_Retired: "It has been retired and can no longer be played",
    GameStartupFunctional: "It starts and runs",
    DefaultConfigurationIsPerformant: "It runs well at its default graphics settings",
    DefaultConfigurationIsNotPerformant: "Its graphics settings need lowering to run well",
    DefaultControllerConfigFullyFunctional: "Everything works with the default controller layout",
    DefaultControllerConfigNotFullyFunctional:
      "Some parts need the touchscreen, a keyboard or another controller layout",
    ControllerGlyphsMatchDeckDevice: "It shows the Deck's own button icons",
    ControllerGlyphsDoNotMatchDeckDevice: "It sometimes shows mouse, keyboard or other controllers' icons",
    GamepadNotEnabledByDefault: "The controller must be switched on in the game's settings",
    ExternalControllersNotSupportedPrimaryPlayer: "To use an external controller, put it first in the controller order",
    ExternalControllersNotSupportedLocalMultiplayer: "External controllers do not work for local multiplayer",
    InterfaceTextIsLegible: "Its text is readable on a small screen",
    InterfaceTextIsNotLegible: "Some text is small and hard to read",
    TextInputDoesNotAutomaticallyInvokesKeyboard: "You must open the on-screen keyboard yourself to type",
    LauncherInteractionIssues: "Its launcher needs the touchscreen or a keyboard, or has small text",
    NativeResolutionNotSupported: "It does not support the screen's own resolution",
    NativeResolutionNotDefault: "The screen's own resolution must be chosen in its settings",
    DisplayOutputHasNonblockingIssues: "It has small picture faults",
    VideoPlaybackHasNonblockingIssues: "Some of its videos do not play properly",
    AudioOutputHasNonblockingIssues: "It has small sound faults",
    FirstTimeSetupRequiresActiveInternetConnection: "It needs the internet the first time it starts",
    SingleplayerGameplayRequiresActiveInternetConnection: "It needs the internet even to play alone",
    ResumeFromSleepNotFunctional: "It may misbehave after the device has slept",
    GameOrLauncherDoesntExitCleanly: "It may not close fully when you quit",
    CrossPlatformCloudSavesNotSupported: "Its cloud saves do not carry over between Windows and Linux",
  }),
);

const CATEGORIES = {
  deck: ["unknown", "unsupported", "playable", "verified"],
  steamos: ["unknown", "unsupported", "compatible"],
} as const;

const WEIGHTS = ["note", "note", "blocker", "caveat", "pass"] as const;

/** Valve adds results now and then. Their tokens are sentences without spaces. */
function spelledOut(token: string): string {
  const words = token.replace(/([a-z])(?=[A-Z])/g, "$1 ").replaceAll("_", ": ");
  return words.charAt(0) + words.slice(1).toLowerCase();
}

/** Decodes Valve's numbers and tokens, which Steam's cache and the store share. */
export function valveRating(
  device: ValveRating["device"],
  category: number,
  tests: readonly { display: number; token: string }[],
): ValveRating {
  const reasons = tests.map(({ display, token: prefixed }) => {
    const token = prefixed.replace(/^#?[A-Za-z]+_TestResult_/, "");
    // The SteamOS list files this good news under caveats.
    const weight = token === "GameStartupFunctional" ? "pass" : (WEIGHTS[display] ?? "note");
    return { token, weight, text: RESULTS.get(token) ?? spelledOut(token) };
  });
  return { device, rating: CATEGORIES[device][category] ?? "unknown", reasons };
}
