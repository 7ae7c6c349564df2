import type { AntiCheatStatus, Community, SourceStatus } from "@funfa/plan/community";
import type { Problem } from "@funfa/plan/dossier";
import type { FunfaError } from "@funfa/plan/error";
import type { GameRef } from "@funfa/plan/game";
import type { Machine } from "@funfa/plan/machine";
import type { ToolName } from "@funfa/plan/tools";
import type { Effect, Scope } from "effect";

export interface CommunityQuery {
  game: GameRef;
  machine: Machine;
  problem: Problem | null;
  /** No installed GE-Proton can say whether protonfixes has a fix. */
  wantProtonfix: boolean;
}

export interface StoreMatches {
  games: GameRef[];
  source: SourceStatus;
  /** What is listed under this very title, which may be that of a game that Steam never had. */
  antiCheat: AntiCheatStatus | null;
}

/** `owner/name` on GitHub. */
export type Repository = `${string}/${string}`;

export interface Release {
  tag: string;
  /** `sha256` is the digest that GitHub publishes. */
  assets: { name: string; bytes: number; url: string; sha256: string | null }[];
}

export interface Download {
  totalBytes: number | null;
  /** Resumes after a dropped connection, and throws a FunfaError rather than ending short. */
  body: AsyncIterable<Uint8Array>;
}

export interface ReportIndexStatus {
  dump: string;
  reports: number;
  /** When the dump was published. */
  dated: number;
  stale: boolean;
}

/** Every request that funfa makes to the web. Each hop meets the gate. */
export interface Web {
  /** All sources side by side, under one deadline. Never fails: a source that does is marked. */
  community(query: CommunityQuery): Effect.Effect<{ community: Community; sources: SourceStatus[] }>;
  /** Steam games by title or app id, those that the store no longer sells included. */
  searchStore(query: string): Effect.Effect<StoreMatches>;
  /** One request for a whole library. */
  antiCheat(games: readonly GameRef[]): Effect.Effect<{ byId: Map<string, AntiCheatStatus>; source: SourceStatus }>;
  /** Fails with `no_match` where there is no such release. */
  release(tool: ToolName | Repository, tag?: string): Effect.Effect<Release, FunfaError>;
  /** From the allow-list only. `listedBytes` tells a dropped connection from the end, where the server gives no length. */
  download(url: string, listedBytes?: number): Effect.Effect<Download, FunfaError, Scope.Scope>;
  /** Readable Markdown, a page at a time, from 1. Hops after the first are put to the `webfetch` rules. */
  fetchPage(url: string, page: number): Effect.Effect<{ url: string; text: string; pages: number }, FunfaError>;
  search(query: string): Effect.Effect<{ url: string; title: string; excerpts: string[] }[], FunfaError>;
  reportIndex(): Effect.Effect<ReportIndexStatus | null>;
  newestDump(): Effect.Effect<{ name: string; bytes: number }, FunfaError>;
  updateReports(): Effect.Effect<ReportIndexStatus & { changed: boolean }, FunfaError>;
}
