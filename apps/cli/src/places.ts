import { userInfo } from "node:os";
import { resolve } from "node:path";
import { FunfaError } from "@funfa/plan/error";
import { type Places, placesFrom } from "@funfa/plan/places";

function findHome(): string {
  try {
    const home = process.env.HOME || userInfo().homedir;
    if (home) return resolve(home);
  } catch {
    // A user who is not in /etc/passwd, as in a container.
  }
  throw new FunfaError("config", "HOME is not set, and this user has no home folder on record.", {
    next: "Set HOME to the folder that holds your Steam.",
  });
}

export const places: Places = placesFrom({ ...process.env }, findHome());
