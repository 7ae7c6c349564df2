import type { Protonfix } from "./evidence.ts";

export interface SourceStatus {
  name: string;
  /** What players call it. */
  title: string;
  /** The page to credit. */
  url: string;
  status: "ok" | "cached" | "empty" | "unavailable";
  /** Why it is unavailable, or how old the cached reply is. */
  note?: string;
  /** The credit that its licence asks for. */
  credit?: string;
}

export interface ValveRating {
  device: "deck" | "steamos";
  rating: "unknown" | "unsupported" | "playable" | "verified" | "compatible";
  /** `token` has no prefix: "UnsupportedAntiCheatConfiguration". */
  reasons: { token: string; weight: "note" | "blocker" | "caveat" | "pass"; text: string }[];
}

export interface AntiCheatStatus {
  status: "Supported" | "Running" | "Planned" | "Broken" | "Denied";
  antiCheats: string[];
  /** Its notes say that the game can be played offline or alone. */
  offlinePlay: boolean;
  notes: string[];
  url: string;
}

/** A Proton build or a launch option, and how it fared in reports like this machine. */
export interface ReportAdvice {
  /** `value` is what `set_proton` takes, or one variable, wrapper or argument as written in launch options. */
  kind: "proton" | "option";
  value: string;
  /** The value in a player's words: "Proton 9" for `proton_9`. */
  label: string;
  works: number;
  total: number;
  /** It beats the default by more than chance. */
  recommended: boolean;
  /** "9 of 10 recent AMD reports on GE-Proton work; 3 of 11 on the default". */
  sentence: string;
}

export interface ReportDigest {
  total: number;
  /** The estimated chance that the game works on this machine. */
  chance: number;
  advice: ReportAdvice[];
  notes: { text: string; works: boolean; date: string; gpu: string }[];
  url: string;
}

export interface HandheldCard {
  device: string;
  frameCap: string | null;
  tdpWatts: string | null;
  proton: string | null;
  launchOptions: string | null;
  settings: string[];
  url: string;
}

/** What other players found. Every string in it was written by a stranger. */
export interface Community {
  /** The Steam app that this evidence is about; for other launchers' games, matched by title. */
  app: { id: string; name: string; matchedByTitle: boolean } | null;
  store: { linux: boolean; windows: boolean; singlePlayer: boolean; drm: string | null; account: string | null } | null;
  ratings: ValveRating[];
  protonDb: {
    tier: string;
    /** What the few reports say while the tier is "pending". */
    provisionalTier?: string;
    trendingTier: string | null;
    confidence: string | null;
    total: number;
    url: string;
  } | null;
  antiCheat: AntiCheatStatus | null;
  wiki: {
    url: string;
    /** Those known of: direct3d, vulkan, opengl, 32-bit, 64-bit, anticheat, cutscenes, engine, drm, settings, saves. */
    facts: Record<string, string>;
    /** Windows paths are translated to /game/ and /prefix/. */
    fixes: { heading: string; text: string }[];
  } | null;
  thread: { url: string; title: string; comments: { text: string; date: string; url: string }[] } | null;
  reports: ReportDigest | null;
  handheld: HandheldCard | null;
  protonfix: Protonfix | null;
}

export const NO_COMMUNITY: Community = {
  app: null,
  store: null,
  ratings: [],
  protonDb: null,
  antiCheat: null,
  wiki: null,
  thread: null,
  reports: null,
  handheld: null,
  protonfix: null,
};
