import { existsSync, lstatSync, readFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { explain } from "@funfa/plan/error";
import { isTooWide } from "@funfa/plan/game-folder";
import { expandHome, isWithin, type Places } from "@funfa/plan/places";
import { userFolders } from "@funfa/plan/user-folders";
import { checkPath } from "@funfa/plan/validate-files";
import { foldCase } from "../fold-case.ts";
import type { GateOptions, Territory } from "../gate.ts";
import { realPath, realPathOrSame } from "../real-path.ts";
import { isSystemPath, launcherPlaces, neverWritable, prefixPlaces, protectedByName } from "./protected-places.ts";
import { refusal, refuseFor } from "./refusal.ts";

/** Where a path that a plan supplied leads. */
export interface Landing {
  real: string;
  /** The real path as rules and people know it: `mods/a.ini`, `/prefix/drive_c/a.ini`, or absolute. */
  name: string;
  /** Outside the game's folder and its prefix. */
  external: boolean;
  /** Its other names, such as the one before links were followed. */
  aliases: string[];
}

export interface PathFloor {
  /** Without a folder that is too wide to be a game's. */
  territory: Territory;
  /** Throws when the floor forbids writing there. */
  land(path: string): Landing;
}

type Zones = Pick<Territory, "folder" | "prefix">;

function absolute(path: string, home: string, { folder, prefix }: Zones): string {
  refuseFor(checkPath(path));
  const typed = resolve("/game", expandHome(path, home));
  if (isWithin(typed, "/game")) {
    if (!folder) throw refusal(`${path} would be in the game's folder, and funfa knows of none for this game.`);
    return join(folder, relative("/game", typed));
  }
  if (!isWithin(typed, "/prefix")) return typed;
  if (!prefix) throw refusal(`${path} would be in the game's private Windows folder, which its first launch makes.`);
  return join(prefix, relative("/prefix", typed));
}

function follow(path: string, typed: string): string {
  try {
    const real = realPath(path);
    const found = lstatSync(real, { throwIfNoEntry: false });
    if (found && !found.isFile() && !found.isDirectory()) throw refusal(`${typed} is a device, pipe or socket.`);
    return real;
  } catch (cause) {
    throw explain(cause, `follow ${typed}`, "refused");
  }
}

/** Its names within the zones that hold it, the game's folder first. */
function namesOf(path: string, { folder, prefix }: Zones): string[] {
  return [
    ...(folder && isWithin(path, folder) ? [relative(folder, path) || "."] : []),
    ...(prefix && isWithin(path, prefix) ? [join("/prefix", relative(prefix, path))] : []),
  ];
}

function readUserDirs({ configHome }: Places): string {
  try {
    return readFileSync(join(configHome, "user-dirs.dirs"), "utf8");
  } catch {
    return "";
  }
}

export function openPathFloor(options: Pick<GateOptions, "places" | "config" | "territory">): PathFloor {
  const { places, territory } = options;
  const closed = neverWritable(options);
  const launchers = launcherPlaces(options);
  const home = realPathOrSame(places.home);
  const moved = userFolders(places, readUserDirs(places));
  const guarded = [...territory.launcherRoots, ...territory.libraries, ...moved].map(realPathOrSame);

  /** A shortcut can name any folder: the home folder, Steam's own, a Proton build. */
  function ownFolder(folder: string | null): string | null {
    if (!folder) return null;
    const real = realPathOrSame(folder);
    const folded = foldCase(real);
    if (isTooWide(real, { home, guarded }) || existsSync(join(real, "toolmanifest.vdf"))) return null;
    const inLauncher = launchers.some((place) => isWithin(folded, place.path));
    return inLauncher && !/\/(steamapps|prefixes)\//.test(folded) ? null : real;
  }
  const own = { folder: ownFolder(territory.folder), prefix: ownFolder(territory.prefix) };
  if (territory.prefix) closed.push(...prefixPlaces(realPathOrSame(territory.prefix)));

  function whatProtects(real: string, external: boolean): string | null {
    const folded = foldCase(real);
    if (external && isSystemPath(folded) && !isWithin(real, home)) return "is among the system's own files";
    if (external && `${folded}/`.includes("/steamapps/")) return "is among Steam's own files";
    const all = external ? [...closed, ...launchers] : closed;
    const within = protectedByName(real) ?? all.find((place) => isWithin(folded, place.path))?.what;
    if (within) return `is among ${within}`;
    const held = all.find((place) => isWithin(place.path, folded));
    return held ? `holds ${held.what}` : null;
  }

  return {
    territory: { ...territory, folder: own.folder && territory.folder, prefix: own.prefix && territory.prefix },
    land(path) {
      const typed = absolute(path, places.home, territory);
      const real = follow(typed, path);
      const [name, ...others] = namesOf(real, own);
      const protection = whatProtects(real, !name);
      if (protection) throw refusal(`${path} ${protection}, which no plan may change.`);
      return { real, name: name ?? real, external: !name, aliases: [...others, typed, ...namesOf(typed, territory)] };
    },
  };
}
