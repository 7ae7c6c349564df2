import { unlinkSync } from "node:fs";
import { explain, FunfaError } from "@funfa/plan/error";
import type { SettingName } from "@funfa/plan/game";
import { readBytes } from "../files.ts";
import type { SettingState, SettingsAccess } from "../launcher.ts";
import type { StoredSetting } from "../source.ts";

const SETTING_WORDS = {
  proton: "choice of Proton",
  launchOptions: "launch options",
  steamInput: "Steam Input setting",
};

export const normalised = (stored: StoredSetting | null, value: string): string => stored?.normalise?.(value) ?? value;

export function checkExpected(name: SettingName, now: string, expected: string): void {
  if (now === expected) return;
  const shown = (value: string): string => (value ? `"${value}"` : "nothing");
  const message = `The game's ${SETTING_WORDS[name]} changed in the meantime: funfa expected ${shown(expected)} and found ${shown(now)}.`;
  throw new FunfaError("failed", message, { next: "Run funfa on the game again for a fresh plan." });
}

export function readStored(stored: StoredSetting): SettingState {
  try {
    return stored.read(readBytes(stored.path));
  } catch (cause) {
    throw explain(cause, `read ${stored.path}`);
  }
}

const sameBytes = (a: Buffer | null, b: Buffer | null): boolean => (a && b ? a.equals(b) : a === b);

/** Changes the file while its launcher is closed. False, with the file as it was, when the launcher is open. */
export function writeStored(
  stored: StoredSetting,
  change: { name: SettingName; to: SettingState; expected: string },
  { replaceFile }: SettingsAccess,
  isLauncherRunning: () => boolean,
): boolean {
  const { path } = stored;
  // A setting asks for no file only to take back one that funfa itself created.
  const put = (bytes: Buffer | null): void => (bytes ? replaceFile(path, bytes) : unlinkSync(path));
  try {
    const before = readBytes(path);
    const valueIn = (bytes: Buffer | null): string => normalised(stored, stored.read(bytes).value);
    checkExpected(change.name, valueIn(before), normalised(stored, change.expected));
    const after = stored.write(before, change.to);
    if (valueIn(after) !== normalised(stored, change.to.value)) throw new Error("it cannot hold this value");
    if (isLauncherRunning()) return false;
    if (sameBytes(before, after)) return true;
    put(after);
    const isOurs = sameBytes(readBytes(path), after);
    if (isLauncherRunning()) {
      // It started in between, may have read the old file, and will write that back.
      if (isOurs) put(before);
      return false;
    }
    if (!isOurs) throw new Error("another program changed it at the same moment");
    return true;
  } catch (cause) {
    throw explain(cause, `change ${path}`);
  }
}
