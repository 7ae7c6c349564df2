import type { FunfaError } from "@funfa/plan/error";
import type { SettingName } from "@funfa/plan/game";
import type { ChangeView } from "@funfa/plan/run-record";
import type { StepKind, StepOf } from "@funfa/plan/step";
import type { Effect, Scope } from "effect";
import type { Workshop } from "./applier.ts";
import type { IniKeys, TreeRole } from "./journal/format.ts";

export interface Done {
  /** The last two are for a question of the executor's own, put before it changes anything. */
  status: "applied" | "for_you" | "declined" | "denied";
  detail?: string;
  paste?: string;
}

/**
 * Does one kind of step through `changes`, and so needs no undo of its own. Whatever it fails with or throws rolls
 * the step back: a FunfaError with the code "refused" makes the step `denied`, anything else `failed`.
 * `workshop.game` is as the launcher describes it now, after the run's earlier steps.
 */
export type Executor<Kind extends StepKind> = (
  step: StepOf<Kind>,
  workshop: Workshop,
  changes: Changes,
) => Effect.Effect<Done, FunfaError, Scope.Scope>;

export interface Move {
  /** Resolved, as by `gate.resolveWritable`. Missing folders above it are made. */
  path: string;
  /** A file, link or folder in a staging folder; a folder comes without its contents. Null removes the path. */
  staged: string | null;
  /** Without it, a file keeps the mode of the one that it replaces. */
  mode?: number;
  /** Lets undo work by key once the file has been rewritten. */
  keys?: IniKeys | "registry";
  /** Undo puts it back with the prefix, even if Proton has rewritten it. */
  describesPrefix?: boolean;
  /** What history shows, in place of a diff. */
  view?: ChangeView;
}

/**
 * The only ways in which a step changes anything. Each is journalled first, keeps what it displaces, leaves 1 GB free,
 * refuses a running game and another user's files, and is read back. The plain functions throw a FunfaError.
 */
export interface Changes {
  /** A new empty folder on the drive of `target`, with room for `bytes`. It is removed after the step, or a kill. */
  staging(target: string, bytes: number): string;
  /** Creates, replaces and removes files, in order, each by one rename. `together`: undo takes back all or none. */
  commit(moves: Move[], options?: { together?: boolean }): void;
  writeFile(path: string, bytes: Uint8Array, options?: Omit<Move, "path" | "staged">): void;
  /** Syncs a staged tree and renames it into place. What stood there is kept whole. */
  placeTree(staged: string, path: string, role: TreeRole): string | null;
  /** Moves a file or tree of any size to the backups, and returns its new path. */
  setAside(path: string): string;
  /** `expected` is the value that the plan saw. A setting that already has `value` is left alone. */
  setSetting(name: SettingName, value: string, expected?: string): Effect.Effect<Done, FunfaError>;
  /** True when the launcher is closed, or the player let funfa close it until the run ends. */
  closeLauncher: Effect.Effect<boolean, FunfaError>;
  /** Copies the game's saves and registry to the backups. Undo never puts these back. */
  backUpSaves: Effect.Effect<void, FunfaError>;
  /**
   * Copies these files and folders, runs an outside program, and journals what it changed in them, however it ends.
   * The program must be gone when its effect is. A `.reg` file is undone by key.
   */
  watch<A, R>(paths: string[], program: Effect.Effect<A, FunfaError, R>): Effect.Effect<A, FunfaError, R>;
  /** Records that bytes with these SHA-256 hashes came from the allow-list: a later command may put them in the game. */
  trust(sha256: string[]): void;
  /** The files that this step has put in place, with those of an earlier try that was left for the player. */
  placed(): string[];
}
