import type { Step } from "@funfa/plan/step";
import { isHandheld } from "../facts.ts";
import { manual, setVariables, useGeProton } from "../remedies/steps.ts";
import { type Diagnosis, rule } from "../rule.ts";

export const hdr = rule({
  id: "hdr",
  build: "windows",
  check(facts) {
    if (!/\bhdr/.test(facts.words)) return null;
    const { displays, session } = facts.machine;
    const evidence = [
      ...facts.report,
      ...displays.map(
        (screen) =>
          `The screen on ${screen.connector} ${screen.hdr === null ? "may have" : screen.hdr ? "has" : "has no"} HDR.`,
      ),
    ];
    // The menu's answer covers any fault of the picture.
    const isVague = /picture or hdr/.test(facts.words);
    if (isVague && !displays.some((screen) => screen.hdr)) return null;
    const certainty = isVague ? "low" : "medium";
    const found = (message: string, ...fixes: (Step | null)[][]): Diagnosis => ({
      certainty,
      message,
      evidence,
      fixes,
    });
    const inGame = "Then turn HDR on in the game's own settings.";
    if (session === "gaming-mode") {
      const how =
        "In Steam, open Settings, then Display, and turn on Enable HDR. The screen or TV in use must support it.";
      return found("Gaming Mode handles HDR itself, with no launch option.", [
        manual("Turn HDR on in Steam", "It is a setting of the screen.", how, inGame),
      ]);
    }
    if (displays.length > 0 && displays.every((screen) => screen.hdr === false)) {
      return { certainty: "hint", message: "No screen that is connected can show HDR.", evidence };
    }
    if (session === "x11") {
      const how = "Log out, and pick the Wayland session on the login screen. Then run funfa again.";
      return found("HDR needs a Wayland desktop, and this one uses X11.", [
        manual("Log in with Wayland", "X11 has no HDR.", how),
      ]);
    }
    const why =
      "Turn HDR on in the desktop's display settings and in the game too. Mind: Wayland mode can break Steam Input.";
    const variables = setVariables(
      facts,
      { PROTON_ENABLE_WAYLAND: "1", PROTON_ENABLE_HDR: "1" },
      "Turn on Wayland and HDR",
      why,
    );
    return found("On a desktop, HDR needs GE-Proton with Wayland and HDR switched on.", [
      ...useGeProton(facts, "Valve's Proton has no HDR on a desktop.", [10, 1]),
      variables,
    ]);
  },
  examples: [
    {
      problem: "no HDR",
      fix: /^install_tool GE-Proton\nset_proton GE-Proton\n.*PROTON_ENABLE_WAYLAND=1 PROTON_ENABLE_HDR=1/,
    },
    { problem: "no HDR", hardware: "deck", fix: /^manual .*Enable HDR/ },
    { problem: "no HDR", arrange: (d) => Object.assign(d.machine, { session: "x11" }), fix: /^manual .*Wayland/ },
  ],
});

export const hiddenSettings = rule({
  id: "hidden-settings",
  check(facts) {
    const named =
      /settings?\b|options?\b|preset|resolution/.test(facts.words) &&
      /hidden|missing|locked|gr[ae]yed|gone|\bno\b|cant|cannot/.test(facts.words);
    if (
      !isHandheld(facts.machine) ||
      !(named || /picture or hdr/.test(facts.words)) ||
      facts.reported("controller", "sound")
    )
      return null;
    const tell = named ? "" : ' If that is the trouble, run funfa with --problem "settings are hidden".';
    return {
      certainty: named ? "medium" : "hint",
      message: `Some games hide or lock their graphics settings when they think that they run on a Steam Deck.${tell}`,
      evidence: [...facts.report, `This is a ${facts.machine.device.name}.`],
      fixes: [
        [
          setVariables(
            facts,
            { SteamDeck: "0" },
            "Have the game treat this as an ordinary PC",
            "It then shows all its settings.",
          ),
        ],
      ],
    };
  },
  examples: [
    {
      problem: "the graphics settings are missing",
      hardware: "deck",
      fix: /^set_launch_options SteamDeck=0 %command%$/,
    },
    { problem: "The picture or HDR", hardware: "deck", fix: /^set_launch_options PROTON_LOG=1 %command%\n/ },
    { problem: "the graphics settings are missing", fix: /PROTON_LOG/, silent: true },
  ],
});
