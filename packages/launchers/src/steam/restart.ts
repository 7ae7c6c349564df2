import { spawn } from "node:child_process";
import { join } from "node:path";
import { isDesktopVariable, SESSION_VARIABLE } from "@funfa/plan/desktop-variables";
import type { Places } from "@funfa/plan/places";
import { secretsIn } from "@funfa/plan/scrub";
import type { Process } from "../processes.ts";
import { STEAM_FLATPAK, type SteamInstall } from "./installs.ts";

/**
 * Games inherit Steam's environment, and funfa's can hold keys under any name. So Steam gets back only the session's
 * variables and those that it had before.
 */
function environmentFor(steam: Process, { env }: Places): Record<string, string> {
  const secrets = secretsIn(env);
  const had = steam.env();
  const kept = Object.entries(env).filter(([name, value = ""]) => {
    return isDesktopVariable(name) || (had.get(name) === value && !secrets.includes(value));
  });
  // Over SSH, only the running Steam knows the desktop.
  return Object.fromEntries([...kept, ...[...had].filter(([name]) => SESSION_VARIABLE.test(name))]) as Record<
    string,
    string
  >;
}

/** A way to run this install's `steam` command, apart from funfa; null when there is none. */
export function steamCommand(
  { packaging, root }: SteamInstall,
  steam: Process,
  places: Places,
): ((...args: string[]) => void) | null {
  const [name, ...leading] = {
    native: ["steam"],
    flatpak: ["flatpak", "run", STEAM_FLATPAK],
    snap: ["snap", "run", "steam"],
  }[packaging];
  const PATH = (places.env.PATH ?? "")
    .split(":")
    .filter((folder) => folder.startsWith("/") && (packaging === "snap" || folder !== "/snap/bin"))
    .join(":");
  const program =
    Bun.which(name as string, { PATH }) ?? (packaging === "native" ? Bun.which(join(root, "steam.sh")) : null);
  if (!program) return null;
  const env = environmentFor(steam, places);
  return (...args) => {
    // A command that fails to start shows as a Steam that does not close.
    spawn(program, [...leading, ...args], { env, cwd: places.home, detached: true, stdio: "ignore" })
      .on("error", () => {})
      .unref();
  };
}
