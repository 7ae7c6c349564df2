import { basename, join } from "node:path";
import { statOf } from "@funfa/files/paths";
import { isSettingsFile, mayHoldLogin } from "@funfa/plan/prefix-layout";
import { MB } from "@funfa/plan/units";
import { readPlain } from "./plain-files.ts";

export const SETTINGS_BYTES = MB / 4;
const MOST_SEARCHED_BYTES = 16 * MB;

export const LOGIN_WORD =
  /passw|token|secret|ticket|cookie|credential|session.?(?:id|key)|auth(?!or)|login|e-?mail|api.?key/i;
const DATA_FILE = /(?:^[^.]*|\.(?:json|xml|ini|cfg|conf|config|txt|dat|db|sqlite|vdf|reg|ya?ml|toml|log))$/i;
const LEFT_OUT = "[funfa left this out: it may hold a login]\n";

/** Only in an INI file is a value sure to stand on its key's line. */
export function withoutLogins(path: string, text: string): string {
  if (!/\.(?:ini|cfg)$/i.test(path)) return LOGIN_WORD.test(text) ? LEFT_OUT : text;
  const isLogin = (line: string) => !line.startsWith("[") && LOGIN_WORD.test(line);
  return text.replace(/^.+/gm, (line) => (isLogin(line) ? "; funfa left out a line that may hold a login" : line));
}

/** What to show in place of a file that may hold a login. Null for any other. */
export function loginCover(folder: string, path: string): string | null {
  if (DATA_FILE.test(basename(path)) && mayHoldLogin(path)) return LEFT_OUT;
  if (!isSettingsFile(path)) return null;
  // All of it is searched, or padding would push a login out of sight.
  if ((statOf(join(folder, path))?.size ?? 0) > MOST_SEARCHED_BYTES) return LEFT_OUT;
  const real = readPlain(join(folder, path), MOST_SEARCHED_BYTES);
  const text = real && withoutLogins(path, real);
  return text === real ? null : text;
}

/** As `loginCover`, but a file that is suspect only for a name such as launcher.ini is cleared by its harmless text. */
export function holdsLogin(folder: string, path: string): boolean {
  if (loginCover(folder, path) === null) return false;
  const text = isSettingsFile(path.replace(/launcher/gi, "game"))
    ? readPlain(join(folder, path), SETTINGS_BYTES)
    : null;
  return text === null || LOGIN_WORD.test(text);
}
