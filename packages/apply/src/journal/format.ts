import type { SettingState } from "@funfa/launchers/launcher";
import type { Game, SettingName } from "@funfa/plan/game";
import type { Plan, StepOutcome } from "@funfa/plan/plan";
import type { ChangeView } from "@funfa/plan/run-record";
import type { Step } from "@funfa/plan/step";

export const JOURNAL_VERSION = 1;

/** What stands at a path. A folder's contents are entries of their own. */
export type Entry =
  | { type: "file"; sha256: string; mode: number; modified: number }
  | { type: "link"; target: string }
  | { type: "folder"; mode: number };

export type IniKeys = { format: "ini"; section: string; key: string; before: string[]; after: string };

/** How to find funfa's keys in a file that was rewritten since. `written` is the backup of the file as funfa left it. */
export type Keys = IniKeys | { format: "registry"; written: string };

/** One entry created, replaced or removed. `backup` names the old file's copy in the run's backup folder. */
export interface EntryChange {
  type: "entry";
  path: string;
  before: Entry | null;
  after: Entry | null;
  backup?: string;
  keys?: Keys;
  /** The step's files only make sense as a set, as saves do: if one has changed since, all stay. */
  together?: boolean;
  /** Proton's note about the prefix that the step replaces. It goes back with that prefix, whatever it says by then. */
  describesPrefix?: boolean;
  view?: ChangeView;
}

/** Decides which later changes to a tree count, and what must hold before it is taken away. */
export type TreeRole = "plain" | "tool" | "prefix";

/** A whole tree, or a file too large to copy, moved by rename. What stood there went to `kept`. */
export interface TreeChange {
  type: "tree";
  path: string;
  role: TreeRole;
  kept: string | null;
  /** The fingerprint of what was put there. */
  placed: string | null;
  /** The inode of what stood there, when the two were exchanged in one call: until then `kept` held the new tree. */
  oldInode?: string;
}

export interface SettingChange {
  type: "setting";
  name: SettingName;
  before: SettingState;
  after: string;
}

export type Change = EntryChange | TreeChange | SettingChange;

/**
 * `dropped`: never made. `superseded`: undo left it, because of what the player has done since. `occupied`: a folder
 * that funfa made, which undo left because other files are in it.
 */
export type Settlement = "reverted" | "dropped" | "superseded" | "occupied";

/** Copies made before an outside program runs. `folder` holds one for each path, named by its position. */
export interface Snapshot {
  folder: string;
  paths: string[];
}

/** One line of a journal. Changes are numbered in the order written, from 0. */
export type Line =
  | { type: "run"; version: number; run: string; at: number; game: Game; plan: Plan }
  | { type: "begin"; index: number; step: Step; by?: string }
  | { type: "end"; at: number; outcome: StepOutcome }
  /** The last try at this step failed, and later steps made up for it. */
  | { type: "repaired"; index: number }
  /** Written and synced before the change is made. */
  | { type: "change"; change: Change }
  | { type: "settled"; change: number; as: Settlement; at: number }
  | { type: "store"; path: string }
  /** A launcher's file in this folder is about to be replaced, and a kill could leave its partial copy. */
  | { type: "replacing"; folder: string }
  | { type: "snapshot"; snapshot: Snapshot | null }
  | { type: "copied"; subject: string; to: string }
  | { type: "trusted"; sha256: string[] }
  | { type: "undo_begin" | "undo_end" | "pruned" };
