import { dirname, isAbsolute, join, resolve } from "node:path";
import { ALWAYS_THERE, WRAPPER_PROGRAMS } from "@funfa/plan/launch-options/wrappers";
import type { Machine } from "@funfa/plan/machine";
import { expandHome, type Places } from "@funfa/plan/places";
import type { SystemFiles } from "./system-files.ts";

export type ProgramState = Machine["programs"][string];

const HELPERS = [
  ...WRAPPER_PROGRAMS.filter((name) => !name.startsWith("org.")),
  "protontricks",
  "winetricks",
  "flatpak",
];
const FLATPAK_APPS = ["com.github.Matoking.protontricks"];
const FLATPAK_EXTENSION = /^org\.freedesktop\.Platform\.(VulkanLayer\.|GL(32)?\.)/;

/** Steam's PATH need not be funfa's, so these count too. */
const USUAL_FOLDERS = ["/usr/local/bin", "/usr/bin", "/bin", "/usr/games", "/run/current-system/sw/bin"];

/** A program that was not found may yet lie in one of the system's folders that funfa cannot look into. */
export const couldBeHidden = (files: SystemFiles, word: string): boolean =>
  USUAL_FOLDERS.some((folder) => {
    const path = resolve(folder, word);
    return dirname(path) === folder && files.obstacle(path) !== null;
  });

function searchPath(files: SystemFiles, places: Places): string[] {
  const folders = new Set([...(places.env.PATH ?? "").split(":").filter(isAbsolute), ...USUAL_FOLDERS]);
  return [...folders].filter((folder) => files.stat(folder));
}

/** Looks a launch option's word up as the shell would when it starts in `folder`. Nothing is run. */
export function programFinder(
  files: SystemFiles,
  places: Places,
): (word: string, folder?: string | null) => ProgramState | null {
  const path = searchPath(files, places);
  return (word, folder) => {
    const name = expandHome(word.replace(/^\$\{HOME\}/, "~"), places.home);
    const cannotTell = name.includes("$") || (name.includes("/") && !isAbsolute(name) && !folder);
    if (cannotTell || ALWAYS_THERE.test(name)) return "ok";
    const candidates = name.includes("/") ? [resolve(folder ?? "/", name)] : path.map((each) => join(each, name));
    const found = candidates.map((each) => files.stat(each)).filter((stats) => stats?.isFile());
    if (found.length === 0) return null;
    return found.some((stats) => stats && stats.mode & 0o111) ? "ok" : "not-executable";
  };
}

export function readPrograms(files: SystemFiles, places: Places): Machine["programs"] {
  const stateOf = programFinder(files, places);
  const flatpaks = ["/var/lib/flatpak", join(places.dataHome, "flatpak")].flatMap((installation) => [
    ...FLATPAK_APPS.filter((id) => files.stat(`${installation}/app/${id}`)),
    ...files.list(`${installation}/runtime`).filter((id) => FLATPAK_EXTENSION.test(id)),
  ]);
  const helpers = HELPERS.map((name) => [name, stateOf(name)]).filter(([, state]) => state);
  return Object.fromEntries([...helpers, ...flatpaks.map((id) => [id, "ok"])]);
}
