import { failure, looksModern } from "../facts.ts";
import { installVerbs, manual, paste, setVariables } from "../remedies/steps.ts";
import { rule } from "../rule.ts";
import { lacking } from "../wording.ts";
import { xactVerbs } from "./windows-libraries.ts";

const ABSENT =
  /\b(?:no|without) (?:\w{1,12} )?(?:sound|audio|music|voice|speech|dialog)|missing|silent|mute|(?:cant|cannot) hear|(?:not?|doesnt|dont|wont) (?:work|play)/;
const CRACKLES = /crack|\bpop|static|distort|stutter|choppy|glitch|buzz|robot|garbl|cut(?:s|ting) out/;
/** A larger buffer would make this worse. */
const LATE = /delay|\bsync|\blag|\blate\b|latency/;

export const oldSound = rule({
  id: "old-sound-library",
  build: "windows",
  signs: {
    xact: ["err:xact3", "fixme:xact3", "err:xaudio2", "\\xactengine", "\\XAudio2_", "\\xaudio2_", "\\X3DAudio"],
    // The class ids are those of XAudio 2.6 and 2.7.
    mentions: [
      " XACT sound",
      " XACT engine",
      "XAudio2Create",
      "nitialize XAudio",
      "class {3eda9b49-",
      "class {5a508685-",
      // XAudio's effects.
      "class {a90bc001-e897-",
      lacking("\\bxact\\d?\\b|\\bxaudio ?2?\\b", "err:xa|xaudio2_[89]"),
    ],
  },
  check(facts, { xact, mentions }) {
    const missing = facts.reported("sound") && ABSENT.test(facts.words) && !CRACKLES.test(facts.words);
    const errors = [
      ...mentions.filter((line) => /fail|unable|not |n't|error|missing/i.test(line)),
      ...xact.filter((line) => facts.failing && line.includes("err:")),
    ];
    const imported = facts.imports.filter((dll) => /^(?:xactengine|xaudio2_[0-7]|x3daudio|xapofx)/.test(dll));
    const shown = [...errors, ...xact, ...imported.map((dll) => `The game's program imports ${dll}.`)];
    const suspected =
      shown.length > 0 ? facts.reported("sound") && !CRACKLES.test(facts.words) : missing && !looksModern(facts);
    if (errors.length === 0 && !suspected) return null;
    return {
      certainty: errors.length > 0 || (missing && shown.length > 0) ? "medium" : "low",
      message: "Older games play music and voices through Microsoft's XACT, which Proton covers only in part.",
      evidence: [
        ...failure(facts),
        ...(shown.length > 0 ? shown : ["None of the game's libraries shows that it is a recent one."]),
      ],
      fixes: [[installVerbs(facts, xactVerbs(facts), "Microsoft's XACT sound library")]],
    };
  },
  examples: [
    { problem: "no voices or music", bits: 32, fix: /^winetricks xact$/ },
    {
      log: ["Error: Failed to load XACT sound bank 'music.xsb'!"],
      logKind: "given",
      bits: 32,
      fix: /^winetricks xact$/,
    },
    { log: ['trace:loaddll:build_module Loaded L"C:\\\\xaudio2_7.dll" at 7980: builtin'], fix: null, silent: true },
    {
      log: ["err:ole:CoGetClassObject class {a90bc001-e897-e897-7439-435500000003} not registered"],
      fix: /^winetricks xact/,
    },
    { log: ["Could not create the XAudio2 engine"], logKind: "given", fix: /^winetricks xact/ },
  ],
});

const quantum = (size: number): string => paste(`pw-metadata -n settings 0 clock.force-quantum ${size}`);

export const sound = rule({
  id: "sound",
  check(facts) {
    if (!facts.reported("sound")) return null;
    const crackles = CRACKLES.test(facts.words);
    if (!crackles && LATE.test(facts.words)) return null;
    if (!crackles && ABSENT.test(facts.words)) {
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
      certainty: crackles ? "medium" : "low",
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
    { problem: "the audio is out of sync", fix: /^set_launch_options PROTON_LOG=1/, silent: true },
    {
      problem: "audio stutters",
      options: "PULSE_LATENCY_MSEC=60 %command%",
      fix: /force-quantum 2048.*force-quantum 0$/,
    },
  ],
});
