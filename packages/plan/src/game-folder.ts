import { resolve } from "node:path";
import { isWithin } from "./places.ts";

const USER_FOLDERS = ["Desktop", "Documents", "Downloads", "Music", "Pictures", "Public", "Templates", "Videos"];
const HOME_FOLDERS = [...USER_FOLDERS, ".config", ".cache", ".local/share", ".local/state", ".local/bin", ".var/app"];
const SHARED_FOLDERS = ["/usr/bin", "/usr/local/bin", "/usr/games", "/usr/share", "/usr/lib", "/bin", "/etc", "/opt"];
const MOUNT_FOLDERS = ["/tmp", "/var", "/mnt", "/media", "/run/media"];
const HOLDS_MANY_GAMES = /\/steamapps(\/(common|compatdata))?$/i;

/**
 * Whether a folder holds more than one game's files, whatever a shortcut says. `guarded` adds the Steam roots, the
 * libraries and the XDG folders that the player has moved. The caller resolves links first.
 */
export function isTooWide(folder: string, { home, guarded }: { home: string; guarded: readonly string[] }): boolean {
  if (!folder.startsWith("/")) return true;
  const path = resolve(folder);
  const others = [home, ...HOME_FOLDERS, ...SHARED_FOLDERS, ...MOUNT_FOLDERS, ...guarded];
  return HOLDS_MANY_GAMES.test(path) || others.some((other) => isWithin(resolve(home, other), path));
}
