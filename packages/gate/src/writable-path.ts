import { basename, dirname, join, relative } from "node:path";
import { findIgnoringCase } from "@funfa/files/paths";
import { isWithin } from "@funfa/plan/places";
import type { Gate } from "./gate.ts";
import { realPath } from "./real-path.ts";

function asSpelt(root: string, path: string): string {
  if (path === ".") return root;
  const found = findIgnoringCase(root, path);
  return found ? join(root, found) : join(asSpelt(root, dirname(path)), basename(path));
}

/**
 * Where a plan's path lands now, by the gate's judgement. A Windows game reads `Engine.ini` for `engine.ini`, so its
 * paths take the letter case that is on disk: otherwise funfa would make a second file.
 */
export function writablePath(gate: Gate, given: string): string {
  const path = gate.resolveWritable(given);
  const { folder, prefix } = gate.territory;
  const root = [folder, prefix].flatMap((zone) => (zone ? realPath(zone) : [])).find((zone) => isWithin(path, zone));
  const spelt = root && path !== root ? asSpelt(root, relative(root, path)) : path;
  return spelt === path ? path : gate.resolveWritable(spelt);
}
