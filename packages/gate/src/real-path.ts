import { lstatSync, readlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { FunfaError } from "@funfa/plan/error";

/** Linux's own limit. */
const MOST_LINKS = 40;

/**
 * Where a write to this absolute path would land. Unlike `realpath` it follows a dangling link, and allows the last
 * parts to be missing.
 */
export function realPath(path: string): string {
  const pending = path.split("/").reverse();
  let real = "/";
  let links = 0;
  for (let part = pending.pop(); part !== undefined; part = pending.pop()) {
    const next = part === ".." ? dirname(real) : join(real, part);
    if (!lstatSync(next, { throwIfNoEntry: false })?.isSymbolicLink()) {
      real = next;
      continue;
    }
    if (++links > MOST_LINKS) throw new FunfaError("refused", `${path} leads into a loop of links.`);
    const target = readlinkSync(next);
    if (target.startsWith("/")) real = "/";
    pending.push(...target.split("/").reverse());
  }
  return real;
}

/** For a place that is only compared against: one that cannot be followed stands for itself. */
export function realPathOrSame(path: string): string {
  try {
    return realPath(path);
  } catch {
    return path;
  }
}
