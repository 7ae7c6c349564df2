import { usesSteam } from "../facts.ts";
import { currentProton, manual, useGeProton, useTool } from "../remedies/steps.ts";
import { rule } from "../rule.ts";
import { saying } from "../wording.ts";

const PRE_CACHING = manual(
  "Let Steam fetch the game's videos",
  "Valve delivers playable copies of them together with the game's shaders.",
  "In Steam, open Settings, then Downloads, and turn on Enable Shader Pre-Caching.",
  "Wait for the download that follows before you start the game.",
);

export const videoCodec = rule({
  id: "video-codec",
  build: "windows",
  explains: ["missing-library"],
  signs: {
    codec: [
      "missing a plug-in",
      "Missing decoder",
      "no suitable plugins found",
      "winegstreamer error",
      "initialize windows media",
      "GStreamer doesn't support",
      "Required media codec",
      "function mfplat.dll",
      "function wmvcore.dll",
      // Media Foundation's codes for a format or a codec that it lacks.
      saying("c00d(?:5212|36c4)|MF_E_(?:TOPO_CODEC_NOT_FOUND|UNSUPPORTED_BYTESTREAM)"),
      saying(
        "\\b(?:video|movie|h\\.?264|wmv\\d?) (?:codec|decoder)",
        "missing|not (?:be )?(?:found|installed)|unsupported",
      ),
    ],
    converter: ["protonmediaconverter", "protonvideoconverter", "protonaudioconverter"],
    player: [
      "err:mfplat:",
      "err:quartz:",
      "err:wmvcore:",
      "err:gstreamer:",
      "fixme:mfplat:",
      "fixme:quartz:",
      "fixme:wmvcore:",
      "WindowsVideoMedia error",
      "WindowsMediaFoundation received",
      saying(
        "(?:fail\\w{0,3} to|unable to|not|n't) (?:play|open|load|decode) (?:the )?(?:video|movie)\\b(?! (?:card|mode|driver))",
      ),
    ],
  },
  check(facts, { codec, converter, player }) {
    const logged = [...codec, ...converter.filter((line) => /ERROR|WARN|Failed/.test(line))];
    const errors = player.filter((line) => !line.includes("fixme:"));
    const bars = /colou?r(?:ed|ful)? bars|test (?:pattern|card|screen)|rainbow/.test(facts.words);
    const named =
      /cut ?scene|cinematic|movie|fmv|wmv|(?:intro|opening) (?:is|does|wont)|videos?\b(?! (?:card|memory|ram|driver|setting|option|mode))/.test(
        facts.words,
      );
    const troubled = facts.failing || facts.reported("picture");
    if (logged.length === 0 && !bars && !named && !(troubled && errors.length > 0)) return null;
    const likely = player.length > 0 || !facts.reported("crash", "slow", "sound");
    const isGe = facts.tool?.family === "GE-Proton";
    const valves = useTool(facts, currentProton(facts), "It plays the copies of the videos that Steam delivers.");
    return {
      certainty: logged.length > 0 || bars || (named && errors.length > 0) ? "high" : likely ? "medium" : "low",
      message: "The game's videos are in a format that Valve's Proton cannot play by itself.",
      evidence: [...logged, ...errors, ...facts.report],
      fixes: [
        useGeProton(facts, "It brings its own video decoders."),
        usesSteam(facts) && !isGe ? [PRE_CACHING] : null,
        useGeProton(facts, "Recent builds play more video formats.", [10, 0]),
        usesSteam(facts) && isGe ? [valves, PRE_CACHING] : null,
      ],
    };
  },
  examples: [
    {
      log: ["winegstreamer error: decodebin6: Your GStreamer installation is missing a plug-in."],
      fix: /^install_tool GE-Proton\nset_proton GE-Proton$/,
    },
    { log: ["err:msvideo:ICLocate Required media codec 'vidc H264' not found!"], fix: /set_proton GE-Proton$/ },
    { log: ["Cannot initialize windows media video playback."], logKind: "given", fix: /set_proton GE-Proton$/ },
    { problem: "the intro does not play, and there is only sound", fix: /set_proton GE-Proton$/ },
    { problem: "cutscenes show colour bars", fix: /set_proton GE-Proton$/ },
    { log: ["0130:fixme:mfplat:MFStartup stub"], fix: null, silent: true },
    { log: ["LogWmfMedia: Failed to resolve URL: 0xC00D36C4"], logKind: "given", fix: /set_proton GE-Proton$/ },
  ],
});
