import { join } from "node:path";
import { decode, withFile } from "@funfa/files/read";
import { isSettingsFile } from "@funfa/plan/prefix-layout";
import { MB } from "@funfa/plan/units";
import type { Entry } from "./walk.ts";

const MOST_FILES = 40;
const LARGEST_FILE = MB / 4;
/** A key such as `AuthToken` or `password` with a value that is more than a switch or a small number. */
const LOGIN_VALUE =
  /(token|passw(or)?d|secret|ticket|cookie|credentials?|session_?(id|key)|(api|auth)_?key)[\w"']{0,16}[ \t]{0,8}(value)?[=:>" \t][ \t"']{0,8}(?!true|false|none|null)[^\s"'<>,=:]{4}/i;

/** Leaving out the NULs lets the one pattern read UTF-16 too, which many games write. */
const isFreeOfLogins = (path: string): boolean =>
  withFile(
    path,
    (readAt, size) => size <= LARGEST_FILE && !LOGIN_VALUE.test(decode(readAt(0, size)).replaceAll("\0", "")),
  ) ?? false;

/** The settings files that may be shown to the model: neither their path nor their content suggests a login. */
export const settingsFilesAmong = (root: string, entries: Entry[]): string[] =>
  entries
    .filter((entry) => entry.type === "file" && isSettingsFile(entry.path))
    .slice(0, MOST_FILES)
    .map((entry) => entry.path)
    .filter((path) => isFreeOfLogins(join(root, path)));
