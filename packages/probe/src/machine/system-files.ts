import { lstatSync, readdirSync, readlinkSync, type Stats } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { attempt, obstacleAt, statOf } from "@funfa/files/paths";
import { readStart, readText } from "@funfa/files/read";
import { isWithin } from "@funfa/plan/places";

/** The computer's files by absolute path, real or faked. Each answer is null or empty where there is no such file. */
export interface SystemFiles {
  /** Where the file really is. */
  locate(path: string): string | null;
  stat(path: string): Stats | null;
  /** Why it cannot be read, when it may be there. */
  obstacle(path: string): string | null;
  list(folder: string): string[];
  bytes(path: string, limit: number): Buffer | null;
  /** Trimmed, with LF line ends. */
  text(path: string, limit?: number): string | null;
  number(path: string): number | null;
}

/** What fake hardware stands in for. The home folder and the drives that hold games stay real. */
const SYSTEM_PATH =
  /^\/(sys|proc|etc|usr|dev|s?bin|lib(32|64)?|opt|nix|snap|\.flatpak-info|var\/lib\/flatpak|run\/(host|current-system|opengl-driver(-32)?|ostree-booted))(\/|$)/;
const MOST_LINKS = 40;

export const isSystemPath = (path: string): boolean => SYSTEM_PATH.test(path);

function systemFiles(locate: SystemFiles["locate"]): SystemFiles {
  const at = <T>(path: string, read: (real: string) => T | null): T | null => {
    const real = locate(path);
    return real === null ? null : read(real);
  };
  // Copies of sysfs files are padded with NULs to the size that sysfs claims.
  const text: SystemFiles["text"] = (path, limit = 65_536) =>
    at(path, (real) => readText(real, limit))
      ?.replace(/[\r\0]/g, "")
      .trim() ?? null;
  const obstacle: SystemFiles["obstacle"] = (path) => {
    const real = locate(path);
    // A faked path leads nowhere when a folder on its way is shut.
    return real === null ? (path === "/" ? null : obstacle(dirname(path))) : obstacleAt(real);
  };
  return {
    locate,
    text,
    stat: (path) => at(path, statOf),
    obstacle,
    list: (folder) => at(folder, (real) => statOf(real) && attempt(() => readdirSync(real).sort())) ?? [],
    bytes: (path, limit) => at(path, (real) => readStart(real, limit)),
    number: (path) => {
      const value = Number.parseInt(text(path, 64) ?? "", 10);
      return Number.isFinite(value) ? value : null;
    },
  };
}

export const realFiles = (): SystemFiles => systemFiles((path) => path);

/** For a machine that is only described: nothing of the real system shows through. */
export const homeFilesOnly = (): SystemFiles => systemFiles((path) => (isSystemPath(resolve(path)) ? null : path));

/** Reads the system's paths under `root`, a real path. Links resolve as in a chroot, so none leads out. */
export function filesUnder(root: string): SystemFiles {
  const resolved = new Map<string, string | null>([["/", "/"]]);
  const follow = (path: string, links: number): string | null => {
    const known = resolved.get(path);
    if (known !== undefined) return known;
    const result = links > MOST_LINKS ? null : followLast(path, links);
    resolved.set(path, result);
    return result;
  };
  const followLast = (path: string, links: number): string | null => {
    const parent = follow(dirname(path), links);
    if (parent === null) return null;
    const inside = join(parent, basename(path));
    const stats = attempt(() => lstatSync(root + inside, { throwIfNoEntry: false }));
    if (!stats?.isSymbolicLink()) return stats && inside;
    const target = attempt(() => readlinkSync(root + inside));
    if (target === null) return null;
    return follow(resolve(parent, isWithin(target, root) ? `/${target.slice(root.length)}` : target), links + 1);
  };
  return systemFiles((path) => {
    const normal = resolve(path);
    if (!isSystemPath(normal)) return path;
    const inside = follow(normal, 0);
    return inside && join(root, inside);
  });
}

/** The `KEY=value` or `key : value` lines of a file. The first of a repeated key counts. */
export function fieldsOf(text: string | null, separator: "=" | ":"): Map<string, string> {
  const fields = new Map<string, string>();
  for (const line of text?.split("\n") ?? []) {
    const at = line.indexOf(separator);
    const key = line.slice(0, at).trim();
    if (at > 0 && !fields.has(key)) fields.set(key, line.slice(at + 1).trim());
  }
  return fields;
}
