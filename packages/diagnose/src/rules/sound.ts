import { manual, paste, setVariables } from "../remedies/steps.ts";
import { rule } from "../rule.ts";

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
