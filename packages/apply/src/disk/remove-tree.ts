import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setMode, statOf } from "./entry.ts";

function unlock(folder: string): void {
  setMode(folder, 0o700);
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) unlock(join(folder, entry.name));
  }
}

/** Only for funfa's own folders. They may hold read-only ones. */
export function removeTree(folder: string): void {
  if (statOf(folder)?.isDirectory()) unlock(folder);
  rmSync(folder, { recursive: true, force: true });
}
