import { join } from "node:path";
import { statOf } from "@funfa/files/paths";
import { isSettingsFile } from "@funfa/plan/prefix-layout";
import type { Entry } from "./walk.ts";

const MOST_FILES = 2000;
/** What Wine, drivers and games write at every launch, saved or not. */
const NOT_SAVES_FOLDER = /^(temp|microsoft|wine|openvr|logs?|crash\w*|package cache|nvidia\w*)$|cache$/;
const NOT_SAVE_FILE = /\.(log|tmp|dmp|lnk|url|lock)$|cache|^(desktop\.ini|steam_autocloud\.vdf|output_log\.txt)$/;

export const saveFolderTurn = ({ name }: Entry): "first" | "later" | "never" =>
  NOT_SAVES_FOLDER.test(name) ? "never" : /save/.test(name) ? "first" : "later";

export function newestSaveAmong(root: string, entries: Entry[]): number | null {
  const times = entries
    .filter(({ type, name, path }) => type === "file" && !NOT_SAVE_FILE.test(name) && !isSettingsFile(path))
    .slice(0, MOST_FILES)
    .map(({ path }) => Math.floor(statOf(join(root, path))?.mtimeMs ?? 0));
  return times.length > 0 ? Math.max(...times) : null;
}
