import { join } from "node:path";
import { statOf } from "@funfa/files/paths";
import type { Setup } from "@funfa/plan/game";
import type { Places } from "@funfa/plan/places";

export type GameHome = Pick<Places, "configHome" | "dataHome">;

/** The XDG folders as a game sees them: a Flatpak or a Snap has its own. */
export function gameHome(places: Places, { root }: Setup): GameHome {
  const sandbox = root.match(/^.*?\/(\.var\/app\/[^/]+|snap\/steam\/common|\.snap\/data\/steam\/common)/)?.[0];
  if (!sandbox) return places;
  const either = (usual: string, flatpaks: string): string =>
    join(sandbox, statOf(join(sandbox, usual)) ? usual : flatpaks);
  return { configHome: either(".config", "config"), dataHome: either(".local/share", "data") };
}
