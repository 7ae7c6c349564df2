import { existsSync } from "node:fs";
import { realPath } from "@funfa/gate/real-path";
import { FunfaError } from "@funfa/plan/error";
import type { Game } from "@funfa/plan/game";

/** The real path of the game's prefix. */
export function prefixOf({ name, prefix }: Game): string {
  if (prefix && existsSync(prefix)) return realPath(prefix);
  throw new FunfaError("failed", `${name} has no private Windows folder yet.`, {
    next: "Start the game once, then try again.",
  });
}
