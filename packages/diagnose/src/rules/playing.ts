import type { SteamInputMode } from "@funfa/plan/game";
import { addArgument, removeVariable } from "@funfa/plan/launch-options/edit";
import { parseLaunchOptions } from "@funfa/plan/launch-options/parse";
import type { Step } from "@funfa/plan/step";
import { type Facts, isHandheld, isOn, usesSteam } from "../facts.ts";
import { triedIn } from "../history.ts";
import { changeOptions, manual, paste, setVariables, useGeProton, useTool, valveBuild } from "../remedies/steps.ts";
import { type Diagnosis, rule } from "../rule.ts";
import { withoutOverrides } from "./mods.ts";

const WAYLAND = ["PROTON_ENABLE_WAYLAND", "PROTON_USE_WAYLAND"];

function steamInput(facts: Facts, mode: SteamInputMode, why: string): Step | null {
  if (!usesSteam(facts) || facts.setup?.steamInput === mode) return null;
  return { kind: "set_steam_input", mode, title: `Turn Steam Input ${mode} for this game`, why };
}

export const controller = rule({
  id: "controller",
  check(facts) {
    if (!facts.reported("controller")) return null;
    const { machine, options, setup, tool } = facts;
    const plain = WAYLAND.reduce(
      removeVariable,
      withoutOverrides(facts, (dll) => dll.startsWith("xinput")),
    );
    const handheld = isHandheld(machine);
    const on = steamInput(facts, "on", "Steam then shows the game a controller that every game knows.");
    // A handheld's own controls reach games only through Steam Input.
    const off = handheld ? null : steamInput(facts, "off", "The game then sees the controller itself.");
    const major = tool?.version?.[0] ?? 10;
    const older =
      major >= 10 && facts.game.build !== "native"
        ? useTool(facts, valveBuild(facts, 9), "Proton 10 changed how controllers are found.")
        : null;
    const offByPlayer =
      setup?.steamInput === "off" && !triedIn(facts, [{ kind: "set_steam_input", mode: "off", title: "" }]);
    const pads = machine.controllers.map(({ name }) => name).join(", ");
    const evidence = [
      ...facts.report,
      `Steam Input: ${setup?.steamInput ?? "not used"}. Controllers connected: ${pads || "none seen"}.`,
    ];
    const general: Diagnosis = {
      certainty: "medium",
      message: "The game and Steam Input may disagree about who handles the controller.",
      evidence,
      fixes: [offByPlayer ? [on] : [off], older && [older, off], [on]],
    };
    const why = "Wayland mode and xinput overrides both hide the controller from Steam Input.";
    const culprit = changeOptions(facts, plain, "Remove what hides the controller", why);
    const message = "A launch option gets between the game and the controller.";
    return culprit ? [{ certainty: "high", message, evidence: [options], fixes: [[culprit]] }, general] : general;
  },
  examples: [
    { problem: "controller not detected", fix: /^set_steam_input off$/ },
    { problem: "gamepad does nothing", hardware: "deck", fix: /^set_proton proton_9$/ },
    {
      problem: "no controls",
      arrange: (d) => Object.assign(d.setup, { steamInput: "off" }),
      fix: /^set_steam_input on$/,
    },
    {
      problem: "The controller",
      options: 'WINEDLLOVERRIDES="xinput1_3=n,b" %command% -w',
      fix: /^set_launch_options %command% -w$/,
    },
  ],
});

const quantum = (size: number): string => paste(`pw-metadata -n settings 0 clock.force-quantum ${size}`);

export const sound = rule({
  id: "sound",
  check(facts) {
    if (!facts.reported("sound")) return null;
    if (
      /\bno (?:\w{1,12} )?(?:sound|audio|music|voice|speech)|missing|silent|mute|(?:cant|cannot) hear|not? work|(?:doesnt|wont) (?:work|play)/.test(
        facts.words,
      )
    ) {
      const how =
        "While the game runs, open the system's volume mixer, and check that the game is not muted and plays on the right device.";
      const fixes = [[manual("Check where the game's sound goes", "Each program has its own volume and output.", how)]];
      return {
        certainty: "low",
        message: "The game's sound may be going to another device.",
        evidence: facts.report,
        fixes,
      };
    }
    const why = "It delays the sound by a moment that few people notice.";
    const larger = manual(
      "Give the whole system a larger sound buffer",
      why,
      "In a terminal, run this. It lasts until you log out:",
      quantum(2048),
      "To reset it sooner:",
      quantum(0),
    );
    return {
      certainty: "medium",
      message: "Sound crackles when its buffer runs empty while the game is busy.",
      evidence: facts.report,
      fixes: [
        [setVariables(facts, { PULSE_LATENCY_MSEC: "60" }, "Give the game a larger sound buffer", why)],
        [larger],
      ],
    };
  },
  examples: [
    { problem: "crackling sound", fix: /^set_launch_options PULSE_LATENCY_MSEC=60 %command%$/ },
    {
      problem: "audio stutters",
      options: "PULSE_LATENCY_MSEC=60 %command%",
      fix: /force-quantum 2048.*force-quantum 0$/,
    },
  ],
});

export const hdr = rule({
  id: "hdr",
  build: "windows",
  check(facts) {
    if (!/\bhdr/.test(facts.words)) return null;
    const { displays, session } = facts.machine;
    const evidence = [
      ...facts.report,
      ...displays.map((screen) => `${screen.connector}: HDR ${screen.hdr ?? "unknown"}`),
    ];
    // The menu's answer covers any fault of the picture.
    const certainty = /picture or hdr/.test(facts.words) && !displays.some((screen) => screen.hdr) ? "low" : "medium";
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
    return {
      certainty: named ? "medium" : "low",
      message: "Some games hide or lock their graphics settings when they think that they run on a Steam Deck.",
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
    { problem: "the graphics settings are missing", fix: /PROTON_LOG/, silent: true },
  ],
});

export const windowsVersion = rule({
  id: "windows-version",
  build: "windows",
  check(facts) {
    const { words } = facts;
    const asked = /(?:requires?|needs?|only|wants) (?:\w{1,12} ){0,3}windows (xp|vista|7|8|10|11)\b/.exec(words)?.[1];
    if (
      !asked &&
      !/windows version|version of windows|(?:unsupported|wrong) (?:os\b|operating system|windows)|operating system is not/.test(
        words,
      )
    )
      return null;
    const name = asked ?? (facts.is32Bit ? "xp" : "7");
    const value = name === "vista" ? name : `win${name}`;
    const title = `Tell the game that it runs on Windows ${name === "vista" ? "Vista" : name.toUpperCase()}`;
    const step: Step = {
      kind: "set_registry",
      key: "HKCU\\Software\\Wine",
      name: "Version",
      value,
      title,
      why: "This changes nothing for other games.",
    };
    return {
      certainty: "medium",
      message: "The game checks the version of Windows, and does not know the one that Proton gives.",
      evidence: facts.report,
      fixes: [[facts.prefix?.windowsVersion === value ? null : step]],
    };
  },
  examples: [
    { problem: "says this game requires Windows XP", fix: /^set_registry .*Version winxp$/ },
    { problem: "unsupported operating system", fix: /^set_registry .*Version win7$/ },
  ],
});

/** A report is a stranger's text, so only its numbers enter instructions. */
const numberIn = (text: string | null): string | undefined => /\d{1,3}/.exec(text ?? "")?.[0];

export const handheldCard = rule({
  id: "handheld-settings",
  uninstalled: true,
  check(facts) {
    const card = facts.community.handheld;
    if (!card) return null;
    const [frames, watts] = [numberIn(card.frameCap), numberIn(card.tdpWatts)];
    const limits = [
      ...(frames ? [`Frame Limit to ${frames}`] : []),
      ...(watts ? [`TDP Limit to ${watts} W`] : []),
    ].join(" and ");
    const why = "Another player found these good on this device.";
    const settings = manual(
      "Use the reported settings",
      why,
      ...(limits ? [`While the game runs, press the … button, open Performance, and set ${limits}.`] : []),
      "Set the game's own graphics options as the report lists them.",
    );
    const argument = parseLaunchOptions(card.launchOptions ?? "")
      .args.map(({ raw }) => raw)
      .join(" ");
    const options = argument
      ? changeOptions(facts, addArgument(facts.options, argument), "Use the report's launch arguments", why)
      : null;
    return {
      certainty: facts.reported("slow") ? "medium" : "hint",
      message: `A player on DeckSettings reports settings that suit this device${limits ? `: ${limits.replaceAll(" to ", " ")}` : ""}.`,
      evidence: [...card.settings, ...(card.launchOptions ? [`Launch options: ${card.launchOptions}`] : []), card.url],
      fixes: [options && [options, settings], [settings]],
      sources: [card.url],
    };
  },
  examples: [
    {
      problem: "low frame rate, and it eats the battery",
      hardware: "deck",
      arrange(d) {
        const launchOptions = "%command% --launcher-skip";
        d.community.handheld = {
          device: "LCD",
          frameCap: "40",
          tdpWatts: "13",
          proton: null,
          launchOptions,
          settings: [],
          url: "",
        };
      },
      fix: /^set_launch_options --launcher-skip\nmanual .*Frame Limit to 40 and TDP Limit to 13 W/,
    },
  ],
});

export const slow = rule({
  id: "slow",
  check(facts) {
    if (!facts.reported("slow")) return null;
    if (isOn(facts, "PROTON_LOG") && facts.options.includes("PROTON_LOG=")) {
      const off = changeOptions(
        facts,
        removeVariable(facts.options, "PROTON_LOG"),
        "Turn logging off",
        "It is only needed to find a fault.",
      );
      const message = "Proton's log is on, and writing it can cut a game to a few frames a second.";
      return { certainty: "medium", message, evidence: [facts.options, ...facts.report], fixes: [[off]] };
    }
    const step = manual(
      "Ease the load on the graphics card",
      "These settings cost the most.",
      "In the game's settings, turn ray tracing off, turn upscaling (FSR, DLSS or XeSS) on, and lower shadows.",
      isHandheld(facts.machine)
        ? "Then press the … button, open Performance, and set Frame Limit to 30 or 40 for even motion and a longer battery life."
        : "Then cap the frame rate a little below what it reaches, for even motion.",
      "Stutter in a new area often passes by itself, once the game has built its shaders.",
    );
    return {
      certainty: "low",
      message: "Nothing on this computer explains why the game is slow.",
      evidence: facts.report,
      fixes: [[step]],
    };
  },
  examples: [
    { problem: "1 fps", options: "PROTON_LOG=1 %command% -w", fix: /^set_launch_options %command% -w$/ },
    { problem: "It is slow or stutters", fix: /^manual .*upscaling/ },
  ],
});
