import { realpathSync, statfsSync } from "node:fs";
import { attempt } from "@funfa/files/paths";
import type { Drive } from "@funfa/plan/machine";
import { isWithin } from "@funfa/plan/places";
import { MB } from "@funfa/plan/units";
import type { SystemFiles } from "./system-files.ts";

/** Other options with a value can name a server, an account or a folder. */
const TELLING_OPTION = /^(\w+|(uid|gid|user_id|[ufd]mask)=\d+)$/;

function mountsIn(mountinfo: string): Drive[] {
  return mountinfo.split("\n").flatMap((line) => {
    const fields = line.split(" ");
    const [point, options] = fields.slice(4);
    const dash = fields.indexOf("-", 6);
    const [filesystem, , ownOptions = ""] = fields.slice(dash + 1);
    if (dash < 0 || !point || !filesystem) return [];
    const all = new Set(`${options},${ownOptions}`.split(",").filter((option) => TELLING_OPTION.test(option)));
    if (all.has("ro")) all.delete("rw");
    const mountPoint = point.replace(/\\([0-7]{3})/g, (_, code) => String.fromCharCode(Number.parseInt(code, 8)));
    return [{ mountPoint, filesystem, options: [...all], freeBytes: null, holds: [] }];
  });
}

/** Adds each folder that no drive holds yet to the deepest mount above it. Of two at one point, the later is on top. */
export function placeFolders(mounts: Drive[], folders: string[]): Drive[] {
  const drives = mounts.map((mount) => ({ ...mount, holds: [...mount.holds] }));
  const deepestLast = drives.toSorted((a, b) => a.mountPoint.length - b.mountPoint.length);
  for (const folder of folders) {
    if (drives.some((drive) => drive.holds.includes(folder))) continue;
    const real = attempt(() => realpathSync.native(folder)) ?? folder;
    deepestLast.findLast((drive) => isWithin(real, drive.mountPoint))?.holds.push(folder);
  }
  return drives;
}

function freeBytes(folder: string): number[] {
  const space = attempt(() => statfsSync(folder));
  // Some network and FUSE filesystems report no size at all, which is not the same as full.
  return space?.blocks ? [space.bavail * space.bsize] : [];
}

export const readDrives = (files: SystemFiles, folders: string[]): Drive[] =>
  placeFolders(mountsIn(files.text("/proc/self/mountinfo", MB) ?? ""), folders)
    .filter((drive) => drive.holds.length > 0)
    .map((drive) => ({ ...drive, freeBytes: drive.holds.flatMap(freeBytes)[0] ?? null }));
