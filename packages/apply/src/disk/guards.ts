import { randomUUID } from "node:crypto";
import { existsSync, renameSync, statfsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { FunfaError } from "@funfa/plan/error";
import type { Places } from "@funfa/plan/places";
import { formatBytes, GB } from "@funfa/plan/units";

/** Steam wipes launch options when its drive fills up. */
const RESERVED_BYTES = GB;

export const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)));

function freeBytes(path: string): number {
  const { bavail, bsize } = statfsSync(nearestExisting(path));
  return bavail * bsize;
}

/** Throws unless the drive of `path` can take `bytes` more and still have 1 GB free. */
export function needSpace(path: string, bytes: number): void {
  const free = freeBytes(path);
  if (free - bytes >= RESERVED_BYTES) return;
  throw new FunfaError(
    "file",
    `The drive that holds ${nearestExisting(path)} is too full: it has ${formatBytes(free)} of free space, ` +
      `this needs ${formatBytes(bytes)}, and funfa always leaves ${formatBytes(RESERVED_BYTES)} free.`,
    { next: "Free some space and try again." },
  );
}

/** Files that root leaves among a player's are ones that their games can no longer change. */
export function refuseForeign(path: string): void {
  if (process.geteuid?.() !== 0) return;
  const existing = nearestExisting(path);
  if (statSync(existing).uid === 0) return;
  throw new FunfaError("refused", `funfa is running as root, and ${existing} belongs to another user.`, {
    next: "Run funfa as that user, without sudo.",
  });
}

/** Under sudo with the player's HOME, even funfa's own folders would end up root's. */
export function refuseForeignHome({ home, state }: Places): void {
  for (const folder of [home, state]) refuseForeign(folder);
}

/** Whether a rename can go between two folders. Two mounts of one filesystem share a device, so the kernel is asked. */
export function sameDrive(first: string, second: string): boolean {
  if (statSync(first).dev !== statSync(second).dev) return false;
  const absent = randomUUID();
  try {
    renameSync(join(first, absent), join(second, absent));
    return true;
  } catch (cause) {
    return (cause as NodeJS.ErrnoException).code !== "EXDEV";
  }
}
