import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

const root = realpathSync(mkdtempSync(join(tmpdir(), "funfa-test-")));
export const removeScratch = () => rmSync(root, { recursive: true, force: true });

/** A new empty folder that is removed when the tests end. */
export const scratch = () => mkdtempSync(join(root, "t-"));

/** Writes a file, with its folders, and returns its path. */
export function put(path: string, content: string | Uint8Array = "", mode?: number) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode });
  return path;
}
