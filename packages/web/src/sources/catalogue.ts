import type { Community, HandheldCard, ValveRating } from "@funfa/plan/community";
import type { FunfaError } from "@funfa/plan/error";
import type { Protonfix } from "@funfa/plan/evidence";
import { DAY_MS } from "@funfa/plan/units";
import type { Effect } from "effect";
import type { Ask } from "../http/ask.ts";
import type { AntiCheatEntry } from "./anti-cheat-list.ts";
import type { StoreDetails } from "./steam-details.ts";

/** What is looked up. `id` is a Steam app id, or "" where there is only a title. */
export interface Subject {
  id: string;
  name: string;
}

/** Gives what the service knows, decoded and bounded, or null when it knows nothing. */
export type Reader<T> = (ask: Ask, subject: Subject) => Effect.Effect<T | null, FunfaError>;

export interface Source<T> {
  name: string;
  title: string;
  /** The page to credit. */
  page(subject: Subject): string;
  credit?: string;
  lifetimeMs: number;
  /** Loaded only when the cache cannot answer, as decoding needs TypeBox. */
  load(): Promise<{ read: Reader<T> }>;
}

/** The subject of a list that covers all games. */
export const EVERY_GAME: Subject = { id: "", name: "" };

const HOUR_MS = DAY_MS / 24;
const storePage = ({ id }: Subject): string => `https://store.steampowered.com/app/${id}`;

export const STORE_SEARCH: Source<Subject[]> = {
  name: "steam-search",
  title: "Steam's search",
  page: ({ name }) => `https://store.steampowered.com/search/?${new URLSearchParams({ term: name })}`,
  lifetimeMs: DAY_MS,
  load: () => import("./steam-search.ts"),
};

export const STORE_DETAILS: Source<StoreDetails> = {
  name: "steam-store",
  title: "Steam's store",
  page: storePage,
  lifetimeMs: 7 * DAY_MS,
  load: () => import("./steam-details.ts"),
};

export const VALVE_RATINGS: Source<ValveRating[]> = {
  name: "valve-rating",
  title: "Valve's ratings",
  page: storePage,
  lifetimeMs: DAY_MS,
  load: () => import("./valve-ratings.ts"),
};

export const PROTONDB: Source<NonNullable<Community["protonDb"]>> = {
  name: "protondb",
  title: "ProtonDB",
  page: ({ id }) => `https://www.protondb.com/app/${id}`,
  credit: "ProtonDB's contributors",
  lifetimeMs: 6 * HOUR_MS,
  load: () => import("./protondb.ts"),
};

export const ANTI_CHEAT_LIST: Source<AntiCheatEntry[]> = {
  name: "areweanticheatyet",
  title: "AreWeAntiCheatYet",
  page: () => "https://areweanticheatyet.com",
  credit: "AreWeAntiCheatYet's contributors, MIT",
  lifetimeMs: DAY_MS,
  load: () => import("./anti-cheat-list.ts"),
};

export const WIKI: Source<NonNullable<Community["wiki"]>> = {
  name: "pcgamingwiki",
  title: "PCGamingWiki",
  page: () => "https://www.pcgamingwiki.com",
  credit: "PCGamingWiki's contributors, CC BY-NC-SA 3.0",
  lifetimeMs: DAY_MS,
  load: () => import("./pcgamingwiki.ts"),
};

export const PROTON_TRACKER: Source<NonNullable<Community["thread"]>> = {
  name: "proton-tracker",
  title: "Valve's Proton tracker",
  page: () => "https://github.com/ValveSoftware/Proton/issues",
  lifetimeMs: 6 * HOUR_MS,
  load: () => import("./proton-tracker.ts"),
};

export const DECK_SETTINGS: Source<HandheldCard[]> = {
  name: "decksettings",
  title: "DeckSettings",
  page: () => "https://github.com/DeckSettings/game-reports-steamos/issues",
  credit: "DeckSettings' contributors, GPL-3.0",
  lifetimeMs: 3 * DAY_MS,
  load: () => import("./deck-settings.ts"),
};

export const PROTONFIXES: Source<Protonfix> = {
  name: "protonfixes",
  title: "umu-protonfixes",
  page: () => "https://github.com/Open-Wine-Components/umu-protonfixes",
  credit: "umu-protonfixes' contributors, BSD-2-Clause",
  lifetimeMs: 3 * DAY_MS,
  load: () => import("./protonfixes.ts"),
};
