import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loginCover } from "@funfa/gate/logins";
import { filesUnder } from "@funfa/gate/plain-files";
import type { Mount } from "@funfa/gate/sandbox";
import { FunfaError } from "@funfa/plan/error";
import { namesSaves, savesIn } from "@funfa/plan/save-names";
import type { StepOf } from "@funfa/plan/step";

const MOST_LOCKS = 1000;

/**
 * Mounts, relative to the game's folder, that keep a command from its logins and from saves that it does not name.
 * They cannot be read, as a command would copy an empty stand-in as if it were the file. Built in `scratch`.
 */
export function locksIn(
  folder: string,
  step: StepOf<"apply_command">,
  isSkipped: (path: string) => boolean,
  scratch: string,
): Mount[] {
  const lockedFile = join(scratch, "hidden-by-funfa");
  const maySeeSaves = namesSaves(step);
  const locks = new Map<string, string>();
  for (const path of filesUnder(folder, isSkipped)) {
    const saves = maySeeSaves ? null : savesIn(path);
    if (saves !== null) locks.set(saves, saves === path ? lockedFile : scratch);
    else if (loginCover(folder, path) !== null) locks.set(path, lockedFile);
    if (locks.size > MOST_LOCKS) {
      throw new FunfaError(
        "refused",
        `Over ${MOST_LOCKS} of the game's files are private: too many to hide from a command.`,
      );
    }
  }
  mkdirSync(scratch);
  writeFileSync(lockedFile, "", { mode: 0 });
  return [...locks].map(([to, from]) => ({ from, to }));
}
