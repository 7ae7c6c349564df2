import { basename, join } from "node:path";
import { isAbsent, obstacleAt, statOf } from "@funfa/files/paths";
import { readText } from "@funfa/files/read";
import type { Game, GameRef, LogPlace, Packaging, Setup } from "@funfa/plan/game";
import type { Places } from "@funfa/plan/places";
import { folderSetIn } from "./option-paths.ts";
import { fieldsFrom, joinField } from "./settings/launch-fields.ts";
import type { Context, Source } from "./source.ts";
import type { Toolbox } from "./tool-builds.ts";

/** The XDG folders as one packaging of a launcher sees them. */
export interface Homes {
  packaging: Packaging;
  config: string;
  data: string;
  state: string;
  /** Where what it writes to `~` can end up. */
  logFolders: string[];
}

export function homesOf({ home, configHome, dataHome, state }: Places, flatpakId: string): Homes[] {
  const sandbox = join(home, ".var/app", flatpakId);
  const [config, data] = [join(sandbox, "config"), join(sandbox, "data")];
  return [
    { packaging: "native", config: configHome, data: dataHome, state: join(state, ".."), logFolders: [home] },
    { packaging: "flatpak", config, data, state: join(sandbox, ".local/state"), logFolders: [sandbox, home] },
  ];
}

/** Wine keeps `drive_c` in the folder that it is given, and Proton in `pfx` under it. */
export function prefixIn(folder: string, { ownFolder }: Context): string | null {
  if (!folder) return null;
  return ownFolder(join(folder, "pfx")) ?? (statOf(join(folder, "drive_c")) ? ownFolder(folder) : null);
}

/** Outside Steam, games share the names of Proton's logs. Such a log is this game's if its header names the program. */
export function protonLogs(
  game: Game,
  executable: string | null,
  homes: Homes,
  home: string,
  ownId?: string,
): LogPlace[] {
  const chosen = folderSetIn(game.launchOptions, "PROTON_LOG_DIR", home, game.folder);
  const umuId = /(?:^| )GAMEID=umu-([\w-]+)/.exec(game.launchOptions)?.[1];
  const named = (id: string | undefined): string[] =>
    id ? (chosen ? [chosen] : homes.logFolders).map((folder) => join(folder, `steam-${id}.log`)) : [];
  const program =
    executable && (game.folder ? join(basename(game.folder), executable.slice(game.folder.length)) : executable);
  const isOurs = (path: string): boolean =>
    program !== null && (readText(path, 4096) ?? "").replaceAll("\\\\", "/").includes(program);
  const isFile = (path: string): boolean => statOf(path)?.isFile() ?? false;
  const paths = [
    ...named(ownId).filter(isFile),
    ...[umuId, "default", "0"].flatMap(named).filter(isFile).filter(isOurs),
  ];
  const newest = paths.sort((a, b) => (statOf(b)?.mtimeMs ?? 0) - (statOf(a)?.mtimeMs ?? 0))[0];
  return newest ? [{ kind: "proton", path: newest }] : [];
}

/** The lists of a launcher in which every game names its own prefix. */
export function gamesOf(
  library: () => ReadonlyMap<string, { ref: GameRef }>,
  describe: Source["describe"],
): Pick<Source, "accounts" | "installed" | "withId" | "uninstalled" | "describe" | "chosenPrefixes"> {
  const refs = (installed: boolean): GameRef[] =>
    Array.from(library().values(), ({ ref }) => ref).filter((ref) => ref.installed === installed);
  return {
    accounts: () => [],
    installed: () => refs(true),
    withId: (id) => {
      // Other launchers' ids start with their name, so a Steam id is ruled out unread.
      const ref = id.includes(":") ? library().get(id)?.ref : undefined;
      return ref?.installed ? ref : null;
    },
    uninstalled: (isWanted) => refs(false).filter(({ name }) => isWanted(name)),
    describe,
    chosenPrefixes: () =>
      refs(true)
        .map(describe)
        .flatMap((game) => (game.prefix ? [{ game, prefix: game.prefix }] : [])),
  };
}

/** Whether a game's files are there. `folder` is the one that its launcher names, or "". */
export function conditionOf(game: Game, folder: string, toolbox: Toolbox): Pick<Setup, "state" | "unreadable"> {
  const obstacle = obstacleAt(folder);
  return {
    state: folder && isAbsent(folder) ? ["files-missing"] : [],
    unreadable: [...(obstacle ? [obstacle] : []), ...toolbox.obstaclesTo(game.proton)],
  };
}

/** The parts of a setup that only Steam has. */
export const withoutSteam = (game: Game) => ({
  library: null,
  unmountedLibrary: null,
  logId: game.id,
  builds: game.build === "unknown" ? {} : { [game.build]: 0 },
  prefixes: game.prefix ? [game.prefix] : [],
  runtimes: [],
  steamInput: null,
  ratings: [],
});

/** What a launcher's settings pages call things. */
export interface Pages {
  launcher: string;
  open: string;
  tool: string;
  variables: string;
  wrappers: string;
  args: string;
}

/** The terminal leaves a line with this indent unwrapped. */
const toPaste = (value: string): string => `:\n    ${value}`;

export function byHandIn(pages: Pages, home: string): Source["byHand"] {
  return (game, name, value) => {
    if (name === "steamInput")
      return { instructions: `${pages.launcher} does not use Steam Input, so there is nothing to change.` };
    const open = `In ${pages.launcher}, right-click ${game.name} and choose ${pages.open}.`;
    const orLater = `Or quit ${pages.launcher}, also from the tray, and funfa can do it.`;
    if (name === "proton")
      return { instructions: `${open} Set ${pages.tool} to ${value || "the default"}. ${orLater}` };
    const [wanted, had] = [fieldsFrom(value, home), fieldsFrom(game.launchOptions, home)];
    const lines = [
      ...[...(wanted?.env ?? [])]
        .filter(([key, text]) => had?.env.get(key) !== text)
        .map(([key, text]) => `Under ${pages.variables}, set ${key} to${text ? toPaste(text) : " an empty value"}`),
      ...[...(had?.env.keys() ?? [])]
        .filter((key) => !wanted?.env.has(key))
        .map((key) => `Under ${pages.variables}, remove ${key}`),
      ...(["wrappers", "args"] as const)
        .filter((part) => !Bun.deepEquals(wanted?.[part], had?.[part]))
        .map((part) =>
          wanted?.[part].length ? `Set ${pages[part]} to${toPaste(joinField(wanted[part]))}` : `Empty ${pages[part]}`,
        ),
    ];
    return { instructions: [open, ...lines, orLater].join("\n") };
  };
}
