import { join, resolve } from "node:path";
import { inAnyCase, isAbsent, obstacleAt, realFolder, statOf } from "@funfa/files/paths";
import type { Packaging } from "@funfa/plan/game";
import { expandHome, type Places } from "@funfa/plan/places";
import { openFolder, type Warn } from "../files.ts";
import { childrenOf, type Entry, entriesAt, find, textAt } from "../keyvalues/entry.ts";
import { readKeyValues } from "../keyvalues/file.ts";

export const STEAM_FLATPAK = "com.valvesoftware.Steam";

export interface Library {
  path: string;
  /** Null when its drive is not mounted, or it cannot be read. */
  steamapps: string | null;
  /** Why it cannot be read; null when it can, or its drive is not mounted. */
  obstacle: string | null;
  /** The apps that Steam last saw in it, when it cannot be looked into. */
  unseenApps: string[];
}

export interface SteamInstall {
  root: string;
  packaging: Packaging;
  /** The home folder as this Steam and its games see it. */
  home: string;
  /** Where custom Proton builds are looked for; a new one goes in the first. */
  toolFolders: string[];
  libraries: Library[];
}

const SYSTEM_TOOLS = ["/usr/share/steam/compatibilitytools.d", "/usr/local/share/steam/compatibilitytools.d"];

function packagingOf(root: string): Packaging {
  if (root.includes(`/${STEAM_FLATPAK}/`)) return "flatpak";
  return /snap\/(data\/)?steam\/common\//.test(root) ? "snap" : "native";
}

function libraryAt(path: string, listed: Entry | undefined, warn: Warn): Library {
  const folder = inAnyCase(path, "steamapps");
  const obstacle = obstacleAt(folder);
  const steamapps = obstacle ? null : realFolder(folder);
  if (!steamapps) warn(obstacle ?? `Steam's library at ${path} cannot be reached. Is its drive or SD card plugged in?`);
  const unseenApps = steamapps ? [] : childrenOf(find(listed, "apps")).map(({ key }) => key);
  return { path, steamapps, obstacle, unseenApps };
}

function librariesOf(root: string, packaging: Packaging, places: Places, warn: Warn): Library[] {
  const listed =
    readKeyValues(inAnyCase(root, "steamapps/libraryfolders.vdf"), warn) ??
    readKeyValues(inAnyCase(root, "config/libraryfolders.vdf"), warn);
  const entries = new Map<string, Entry | undefined>([[root, undefined]]);
  // Inside its sandbox, Flatpak Steam sees its own folder where a native Steam's would be.
  const ownAliases = [places.home, realFolder(places.home) ?? places.home].map((home) =>
    join(home, ".local/share/Steam"),
  );
  for (const entry of entriesAt(listed, "libraryfolders")) {
    const named = typeof entry.value === "string" ? entry.value : textAt(entry, "path");
    if (!/^\d+$/.test(entry.key) || !named?.startsWith("/")) continue;
    const isOwn = packaging === "flatpak" && ownAliases.includes(resolve(named));
    const path = isOwn ? root : (realFolder(named) ?? resolve(named));
    entries.set(path, entries.get(path) ?? entry);
  }
  return Array.from(entries, ([path, entry]) => libraryAt(path, entry, warn));
}

const hasApps = (root: string): boolean => statOf(inAnyCase(root, "steamapps")) !== null;

function rootsOf({ env, home, dataHome }: Places, warn: Warn): { root: string; named: string }[] {
  if (env.STEAM_DIR) {
    const root = openFolder(expandHome(env.STEAM_DIR, home), warn);
    if (root && hasApps(root)) return [{ root, named: env.STEAM_DIR }];
    warn(`STEAM_DIR names ${env.STEAM_DIR}, which holds no Steam. Correct it or unset it.`);
    return [];
  }
  const candidates = [
    ...[".steam/steam", ".steam/root", ".steam/debian-installation", ".local/share/Steam"].map((path) =>
      join(home, path),
    ),
    join(dataHome, "Steam"),
    ...[".local/share/Steam", "data/Steam"].map((path) => join(home, ".var/app", STEAM_FLATPAK, path)),
    ...["snap", ".snap/data"].map((snap) => join(home, snap, "steam/common/.local/share/Steam")),
  ];
  const roots = new Map(candidates.map((named) => [openFolder(named, warn), named]));
  return [...roots].flatMap(([root, named]) => {
    if (!root) return [];
    // An uninstalled Steam leaves its folder behind, without these.
    const config = inAnyCase(root, "config/config.vdf");
    return hasApps(root) && !isAbsent(config) ? [{ root, named }] : [];
  });
}

export function findSteamInstalls(places: Places, warn: Warn): SteamInstall[] {
  const roots = rootsOf(places, warn);
  return roots.map(({ root, named }) => {
    const packaging = packagingOf(`${named} ${root}`);
    const sandboxHome = packaging === "flatpak" ? join(places.home, ".var/app", STEAM_FLATPAK) : join(root, "../../..");
    const link = (name: string): string | null => realFolder(join(places.home, ".steam", name));
    // Old Debian installs keep the program and its tools apart from the data.
    const program = packaging === "native" && link("steam") === root ? (link("root") ?? root) : root;
    const extra = (places.env.STEAM_EXTRA_COMPAT_TOOLS_PATHS ?? "").split(":").filter((path) => path.startsWith("/"));
    const own = [...new Set([program, root])].map((folder) => inAnyCase(folder, "compatibilitytools.d"));
    return {
      root,
      packaging,
      home: packaging === "native" ? places.home : sandboxHome,
      toolFolders: [...own, ...extra, ...(packaging === "native" ? SYSTEM_TOOLS : [])],
      libraries: librariesOf(root, packaging, places, warn),
    };
  });
}
