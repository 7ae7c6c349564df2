import { addArgument, removeVariable } from "@funfa/plan/launch-options/edit";
import { parseLaunchOptions } from "@funfa/plan/launch-options/parse";
import { isHandheld, isOn } from "../facts.ts";
import { changeOptions, manual } from "../remedies/steps.ts";
import { rule } from "../rule.ts";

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
      message: "The game's own settings may ask more than this computer can give.",
      evidence: facts.report,
      fixes: [[step]],
    };
  },
  examples: [
    { problem: "1 fps", options: "PROTON_LOG=1 %command% -w", fix: /^set_launch_options %command% -w$/ },
    { problem: "It is slow or stutters", fix: /^manual .*upscaling/ },
  ],
});
