import {
  closeSync,
  fchmodSync,
  fchownSync,
  fsyncSync,
  lstatSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { explain, FunfaError } from "@funfa/plan/error";
import { realPath } from "./real-path.ts";

const PARTIAL = ".funfa-partial-";

/** Drives such as exFAT and some network mounts have no modes or owners, and cannot sync a folder. */
function whereSupported(call: () => void): void {
  try {
    call();
  } catch (cause) {
    if (!["EPERM", "EINVAL", "ENOTSUP", "ENOSYS"].includes((cause as NodeJS.ErrnoException).code ?? "")) throw cause;
  }
}

/** Makes the renames and new names in a folder survive a power cut. */
export function syncFolder(folder: string): void {
  const descriptor = openSync(folder, "r");
  try {
    whereSupported(() => fsyncSync(descriptor));
  } finally {
    closeSync(descriptor);
  }
}

/**
 * Writes a file whole or not at all, in a folder that exists. A link is followed and stays a link. The file keeps its
 * owner, and its mode unless one is given. Throws a FunfaError.
 */
export function replaceFile(path: string, content: string | Uint8Array, options: { mode?: number } = {}): void {
  try {
    const target = realPath(path);
    const old = lstatSync(target, { throwIfNoEntry: false });
    if (old && !old.isFile()) throw new FunfaError("file", `Could not write ${path}: it is not a plain file.`);
    const mode = options.mode ?? old?.mode;
    const partial = join(dirname(target), PARTIAL + crypto.randomUUID());
    const descriptor = openSync(partial, "wx", mode === undefined ? 0o666 : 0o600);
    try {
      writeFileSync(descriptor, content);
      if (old) whereSupported(() => fchownSync(descriptor, old.uid, old.gid));
      if (mode !== undefined) whereSupported(() => fchmodSync(descriptor, mode & 0o7777));
      fsyncSync(descriptor);
      renameSync(partial, target);
    } catch (cause) {
      rmSync(partial, { force: true });
      throw cause;
    } finally {
      closeSync(descriptor);
    }
    syncFolder(dirname(target));
  } catch (cause) {
    throw explain(cause, `write ${path}`);
  }
}

/** Removes what a killed `replaceFile` left in a folder. Only for a folder that no other funfa is writing to. */
export function removePartials(folder: string): void {
  for (const name of readdirSync(folder)) if (name.startsWith(PARTIAL)) rmSync(join(folder, name));
}
