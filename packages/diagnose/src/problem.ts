import type { Problem, ProblemKind } from "@funfa/plan/dossier";

/** The answers to "What is wrong?". `problemFrom` maps each label to its kind alone. */
export const PROBLEM_MENU: { kind: ProblemKind; label: string }[] = [
  { kind: "start", label: "It will not start" },
  { kind: "crash", label: "It crashes" },
  { kind: "slow", label: "It is slow or stutters" },
  { kind: "controller", label: "The controller" },
  { kind: "sound", label: "The sound" },
  { kind: "picture", label: "The picture or HDR" },
  { kind: "launcher", label: "Skip the launcher" },
  { kind: "mods", label: "Mods" },
  { kind: "saves", label: "Saves" },
  { kind: "other", label: "Something else" },
];

const anyOf = (...phrases: string[]): RegExp => new RegExp(`\\b(?:${phrases.join("|")})`);

const NOT = "(?:not|never|no longer|wont|doesnt|dont|didnt|cant|cannot|isnt|unable to|fail(?:s|ed|ing)? to|refuses to)";
const SKIP = "(?:skip|bypass|avoid|rid of|remove|without|disable)";

/** Kinds that name a part of the game. "Mods do not load" is about mods, not about starting. */
const PARTS: [ProblemKind, RegExp][] = [
  [
    "controller",
    anyOf("controll?er", "game ?pad", "joy(?:stick|pad|con)", "dual ?(?:sense|shock)", "steam input", "controls\\b"),
  ],
  ["controller", anyOf("buttons\\b", "rumble", "wheel\\b", "hotas", "(?:xbox|ps[345]) pad", "no input")],
  [
    "sound",
    anyOf(
      "sounds?\\b",
      "audio",
      "music",
      "voices?\\b",
      "crackl",
      "muted?\\b",
      "silent\\b(?! (?:exit|crash|fail))",
      "speech",
    ),
  ],
  [
    "picture",
    anyOf("hdr", "picture", "graphic(?:al|s)\\b(?! (?:card|driver|device))", "flicker", "art[ei]fact", "glitch"),
  ],
  ["picture", anyOf("textures?\\b", "colou?rs?\\b", "resolution", "ultra ?wide", "washed", "tearing", "blurry")],
  [
    "picture",
    anyOf(
      "cut ?scene",
      "cinematic",
      "movie",
      "fmv",
      "wmv",
      "videos?\\b(?! (?:card|memory|ram|driver))",
      "test pattern",
    ),
  ],
  ["launcher", anyOf(`${SKIP} (?:\\S{1,20} ){0,3}launcher`, "launcher skip")],
  [
    "mods",
    anyOf("mod(?:s|ded|ding|loader)?\\b", "script extender", "(?:sk|f4|nv|ob|sf)se", "bepinex", "melonloader", "smapi"),
  ],
  ["mods", anyOf("reshade", "reframework", "ue4ss", "asi\\b", "plugins?\\b", "script ?hook", "fan patch")],
  ["saves", anyOf("saves?\\b", "save ?(?:game|file)", "saved game", "progress\\b(?! bar)", "steam cloud")],
];

const CRASH = anyOf(
  "crash|ctd\\b|free[sz]|froze|hang(?:s|ing)?\\b|hung\\b|locks? up|stops responding|not responding|segfault",
  "fatal error|out of (?:video )?(?:memory|v?ram)|clos(?:es|ed|ing)\\b|quit(?:s|ting)?\\b|exit(?:s|ed|ing)?\\b|terminates|segmentation fault|page fault|shuts? (?:itself )?down|dies\\b",
  "(?:back|returns?|drops?) to (?:the )?desktop|(?:game|window|it) (?:just )?(?:disappears|vanishes)|fails? (?:on|while|when) load",
);
const SLOW = anyOf(
  "slow|stutter|lag(?:s|gy|ging)?\\b|\\d{0,3}fps\\b|frame ?(?:rate|drop|time)|performance|choppy|sluggish|hitch",
  `${NOT} (?:\\S{1,12} ){0,2}smooth|takes (?:forever|ages)`,
  "battery|slide ?show|runs? (?:\\S{1,12} )?(?:badly|poorly|terribly)|(?:integrated|wrong) (?:gpu|graphics)|igpu|llvmpipe|software render",
);
const START = anyOf(
  `${NOT} (?:even )?(?:start|launch|open|run|boot|load|work|play)`,
  "stops\\b|(?:no games?|nothing) (?:will )?(?:start|launch|run)|gets? past|nothing happens|no window|stuck (?:on|at|in)|(?:black|white|blank) (?:screen|window)|back to .?play",
  "(?:back|returns?) to (?:the |my )?(?:library|steam)|play button|never (?:shows|opens) a window",
  "(?:on|at|upon|during|after) (?:start|launch|boot)|immediately|instantly|right away|straight away",
);
/** An error message: a failure, though it does not say when. */
const ERROR = anyOf(
  "error|fail|not (?:found|installed|supported)|unsupported|missing|require[sd]|cant find|cannot find",
);
const FINE =
  /^(?:nothing(?: is wrong)?|none|no problems?|(?:it )?(?:works|runs|is working)(?: (?:fine|well|now)){0,2}|fine|ok)?[.!]?$/;

const DENIED = /\b(?:no|not|never|without|doesnt|no longer|no more) (?:crash|freez|stutter|lag)\w{0,4}/g;
/** The fault is in writing a save, so no other copy of one would help. */
const CANNOT_SAVE = anyOf(`${NOT} (?:be )?sav(?:e|ing)\\b`);

/** Lower case, without apostrophes and with single spaces: the form in which rules match a player's words. */
export const plainWords = (text: string): string =>
  text.toLowerCase().replace(/['’`]/g, "").replace(/\s+/g, " ").trim();

/** A text that says that all is well has no kinds. */
export function problemFrom(text: string): Problem {
  const words = plainWords(text);
  const clauses = words.replace(DENIED, "").split(/[,;.]| and | but /);
  if (clauses.every((clause) => FINE.test(clause.trim()))) return { text, kinds: [] };
  const kinds = new Set(clauses.flatMap(kindsOfClause));
  if (kinds.size === 0) kinds.add(ERROR.test(words) ? "start" : "other");
  return { text, kinds: PROBLEM_MENU.map(({ kind }) => kind).filter((kind) => kinds.has(kind)) };
}

function kindsOfClause(clause: string): ProblemKind[] {
  if (CANNOT_SAVE.test(clause)) return ["other"];
  const parts = PARTS.filter(([, pattern]) => pattern.test(clause)).map(([kind]) => kind);
  const crash = CRASH.test(clause);
  const slow = SLOW.test(clause) && !parts.includes("sound");
  const aboutTheGame = parts.length === 0 || crash || /\b(?:game|it) (?:wont|doesnt|does not|will not)/.test(clause);
  // A crash "when loading a save" or "after the cutscene" only says when it happens.
  const kinds = crash ? parts.filter((kind) => kind !== "saves") : parts;
  if (crash) kinds.push("crash");
  if (slow) kinds.push("slow");
  if (aboutTheGame && !slow && START.test(clause)) kinds.push("start");
  return kinds;
}
