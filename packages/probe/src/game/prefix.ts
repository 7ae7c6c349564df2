import { realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { attempt, entriesOf, findIgnoringCase, statOf } from "@funfa/files/paths";
import { decode, readStart, readText } from "@funfa/files/read";
import type { Prefix } from "@funfa/plan/evidence";
import type { Packaging } from "@funfa/plan/game";
import { mayHoldLogin, PUBLISHER_LAUNCHERS, SAVE_FOLDERS } from "@funfa/plan/prefix-layout";
import { MB } from "@funfa/plan/units";
import { prefixDamage } from "./prefix-damage.ts";
import { newestSaveAmong, saveFolderTurn } from "./saves.ts";
import { settingsFilesAmong } from "./settings-files.ts";
import { walk } from "./walk.ts";

/** The string values of one key of a Wine registry file. The rest, which can hold logins, is never decoded. */
function registryValues(registry: Buffer | null, key: string): Map<string, string> {
  const start = registry?.indexOf(`\n[${key.replaceAll("\\", "\\\\")}]`) ?? -1;
  if (!registry || start < 0) return new Map();
  const next = registry.indexOf("\n[", start + 1);
  const section = decode(registry.subarray(start, Math.min(next < 0 ? Infinity : next, start + 65_536)));
  const values = section.matchAll(/^"([^"\n]{1,128})"="([^"\n]{0,128})"/gm);
  return new Map([...values].map(([, name = "", value = ""]) => [name.toLowerCase(), value]));
}

/** Steam keeps the version beside `pfx`, and umu inside the prefix. */
function readVersion(pfx: string): string | null {
  const beside = basename(pfx) === "pfx" ? readText(join(dirname(pfx), "version"), 128) : null;
  return (beside ?? readText(join(pfx, "version"), 128))?.split("\n")[0]?.trim() || null;
}

/** Under sudo, the player is whoever owns the home folder. */
function isOwnedByOther(owner: number, home: string): boolean {
  const user = process.getuid?.() || statOf(home)?.uid;
  return user !== undefined && owner !== user;
}

/** Null when the folder is not there. */
export function readPrefix(path: string, home: string, packaging: Packaging): Prefix | null {
  const stats = statOf(path);
  const real = attempt(() => realpathSync.native(path));
  if (!stats?.isDirectory() || !real) return null;
  const version = readVersion(path);
  const registry = readStart(join(path, "user.reg"), 32 * MB);
  const overrides = [...registryValues(registry, "Software\\Wine\\DllOverrides")];
  const verbs = readText(join(path, "winetricks.log"))?.match(/^[\w=.-]{1,64}(?= *\r?$)/gm) ?? [];

  const isNoLink = (folder: string): boolean =>
    attempt(() => realpathSync.native(join(path, folder))) === join(real, folder);
  const entries = walk(path, {
    starts: SAVE_FOLDERS.flatMap((folder) => findIgnoringCase(path, folder) ?? []).filter(isNoLink),
    visit: (folder) => (mayHoldLogin(folder.name) ? "never" : saveFolderTurn(folder)),
  });
  // Saves alone, as a reset leaves them, are not an installed launcher.
  const isInstalled = ({ folder }: { folder: string }): boolean => {
    const found = findIgnoringCase(path, folder);
    return found !== null && entriesOf(join(path, found)).some(({ name }) => name.toLowerCase() !== "savegames");
  };
  return {
    path,
    version,
    verbs: [...new Set(verbs)],
    // winetricks writes "*msvcp140", which means that DLL by any path.
    dllOverrides: Object.fromEntries(overrides.map(([name, order]) => [name.replace(/^\*/, ""), order])),
    windowsVersion: registryValues(registry, "Software\\Wine").get("version") ?? null,
    damage: prefixDamage(path, version !== null, packaging),
    ownedByOther: isOwnedByOther(stats.uid, home),
    publisherLaunchers: PUBLISHER_LAUNCHERS.filter(isInstalled).map(({ name }) => name),
    settingsFiles: settingsFilesAmong(path, entries),
    newestSave: newestSaveAmong(path, entries),
  };
}
