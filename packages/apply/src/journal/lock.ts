import { closeSync, existsSync, openSync } from "node:fs";
import { join } from "node:path";
import { explain, FunfaError } from "@funfa/plan/error";
import type { Places } from "@funfa/plan/places";
import { refuseForeignHome } from "../disk/guards.ts";
import { makePrivateFolder } from "./layout.ts";

const WAIT_MS = 2000;

const lockFile = (places: Places): string => join(places.state, "lock");

/** Bun has no flock. SQLite takes the same kind of lock, which the kernel releases when its holder is killed. */
function tryLock(path: string, waitMs: number): (() => void) | null {
  const { Database }: typeof import("bun:sqlite") = require("bun:sqlite");
  const database = new Database(path);
  try {
    database.run(`PRAGMA busy_timeout = ${waitMs}; PRAGMA journal_mode = MEMORY`);
    database.run("BEGIN EXCLUSIVE");
    return () => database.close();
  } catch (cause) {
    database.close();
    if ((cause as { code?: string }).code === "SQLITE_BUSY") return null;
    throw cause;
  }
}

/** Takes the one lock on changing things, and returns the way to release it. */
export function takeLock(places: Places): () => void {
  refuseForeignHome(places);
  const path = lockFile(places);
  try {
    makePrivateFolder(places.state);
    if (!existsSync(path)) closeSync(openSync(path, "a", 0o600));
    const release = tryLock(path, WAIT_MS);
    if (release) return release;
  } catch (cause) {
    throw explain(cause, `lock ${path}`);
  }
  throw new FunfaError("busy", "Another funfa is changing things right now.", {
    next: "Let it finish, then try again.",
  });
}

export function isLocked(places: Places): boolean {
  if (!existsSync(lockFile(places))) return false;
  const release = tryLock(lockFile(places), 0);
  release?.();
  return release === null;
}
