// Paths here are relative to a prefix's `pfx` folder. Windows ignores letter case, so look them up without it.

export type PublisherLauncher = "ea" | "ubisoft" | "rockstar" | "battlenet";

/** Where each publisher's launcher installs itself. */
export const PUBLISHER_LAUNCHERS: readonly { name: PublisherLauncher; folder: string }[] = [
  { name: "ea", folder: "drive_c/Program Files/Electronic Arts/EA Desktop" },
  { name: "ubisoft", folder: "drive_c/Program Files (x86)/Ubisoft/Ubisoft Game Launcher" },
  { name: "rockstar", folder: "drive_c/Program Files/Rockstar Games/Launcher" },
  { name: "battlenet", folder: "drive_c/Program Files (x86)/Battle.net" },
];

/** The folders that hold saves. Some games also save to the registry, or to their own folder. */
export const SAVE_FOLDERS: readonly string[] = [
  "drive_c/users",
  "drive_c/ProgramData",
  "drive_c/Program Files (x86)/Ubisoft/Ubisoft Game Launcher/savegames",
  "drive_c/Program Files/Ubisoft/Ubisoft Game Launcher/savegames",
  "drive_c/Program Files (x86)/Steam/userdata",
];

export const REGISTRY_FILES: readonly string[] = ["system.reg", "user.reg", "userdef.reg"];

/** Stores, publishers' launchers, their embedded browsers and Windows' own key stores, at any depth. */
const LOGIN_FOLDERS = new Set([
  "steam",
  "origin",
  "ea desktop",
  "ea services",
  "eaconnect_microsoft",
  "ubisoft connect",
  "uplay",
  "battle.net",
  "blizzard entertainment",
  "social club",
  "epic games",
  "epic online services",
  "gog.com",
  "gog galaxy",
  "amazon games",
  "riot games",
  "wargaming.net",
  "discord",
  "mozilla",
  "google",
  "cef",
  "user data",
  "ebwebview",
  "htmlcache",
  "webcache",
  "local storage",
  "credentials",
  "crypto",
  "protect",
]);
const LOGIN_WORDS = /launcher|login|logon|token|auth|account|credential|cookie|session|passw|secret|ticket|\.reg$/;

/** Whether a file or folder may hold a login, judged by its path alone. What it says yes to never reaches the model. */
export const mayHoldLogin = (path: string): boolean =>
  path
    .toLowerCase()
    .split("/")
    .some((name) => LOGIN_FOLDERS.has(name) || LOGIN_WORDS.test(name));

const SETTINGS_FORMAT = /\.(ini|cfg|conf|ltx|settings)$/;
const GENERAL_FORMAT = /\.(xml|json|toml|ya?ml|txt|config|lsx)$/;
const SETTINGS_WORDS = /setting|config|option|pref|graphic|video|display|render|input|audio/;

/** Whether a path, in a prefix or a game's folder, looks like a game's settings file and not like a login's. */
export function isSettingsFile(path: string): boolean {
  const name = path.slice(path.lastIndexOf("/") + 1).toLowerCase();
  const looksRight = SETTINGS_FORMAT.test(name) || (GENERAL_FORMAT.test(name) && SETTINGS_WORDS.test(name));
  return looksRight && name !== "desktop.ini" && !mayHoldLogin(path);
}
