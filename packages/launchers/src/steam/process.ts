import type { Packaging } from "@funfa/plan/game";
import { type Environment, isWithin } from "@funfa/plan/places";
import type { Process } from "../processes.ts";
import { STEAM_FLATPAK, type SteamInstall } from "./installs.ts";

function sandboxOf(process: Process): Packaging | null {
  if (process.env().get("FLATPAK_ID") === STEAM_FLATPAK) return "flatpak";
  return process.env().get("SNAP_NAME") === "steam" ? "snap" : null;
}

/** A Steam counts as this install's unless it plainly belongs to another. */
export function isSteamOf(process: Process, install: SteamInstall, all: readonly SteamInstall[]): boolean {
  if (process.name !== "steam") return false;
  const sandbox = sandboxOf(process);
  const owners = all.filter((each) => (sandbox ? each.packaging === sandbox : isWithin(process.program(), each.root)));
  return owners.length === 0 || owners.includes(install);
}

/** There Steam is the whole session, and closing it would end funfa too. */
export function isGamingMode(env: Environment, processes: readonly Process[]): boolean {
  const isSession = (process: Process): boolean =>
    process.name === "steam"
      ? process.env().get("XDG_CURRENT_DESKTOP") === "gamescope" ||
        ["-gamepadui", "-steamos3"].every((flag) => process.argv().includes(flag))
      : process.name.startsWith("gamescope-sess");
  return env.XDG_CURRENT_DESKTOP === "gamescope" || Boolean(env.GAMESCOPE_WAYLAND_DISPLAY) || processes.some(isSession);
}
