import { dirname, join } from "node:path";
import { inAnyCase, obstacleAt, statOf } from "@funfa/files/paths";
import type { Game, GameRef, LogPlace } from "@funfa/plan/game";
import { once } from "@funfa/plan/once";
import { isWithin } from "@funfa/plan/places";
import { listFolder, openFolder, readFile, realProgram } from "../files.ts";
import { find, textAt } from "../keyvalues/entry.ts";
import { readKeyValues } from "../keyvalues/file.ts";
import { folderSetIn } from "../option-paths.ts";
import type { Context, Source } from "../source.ts";
import { toolboxOf } from "../tool-builds.ts";
import { readAccounts } from "./accounts.ts";
import { openAppInfo } from "./appinfo.ts";
import { inSteamByHand } from "./by-hand.ts";
import type { SteamInstall } from "./installs.ts";
import { localConfigIn } from "./local-config.ts";
import { FLAGS, type Manifest, openManifests } from "./manifests.ts";
import { isSteamOf } from "./process.ts";
import { parseShortcuts, type Shortcut, shortcutGameId } from "./shortcuts.ts";
import { buildsOf, deckRuntimeOf, detailsOf, installDirOf, nameOf, typeOf } from "./store-facts.ts";
import { configFile, forcedBy, inputModeIn, storedSetting, TOOL_MAPPING } from "./stored.ts";
import { isValveTool, readRuntimes, readSteamPlay, readTools } from "./tools.ts";

/** Asking the cache about every app would be slow, so only these names have their type looked up. */
const MAY_BE_NO_GAME = /^(?:Proton|Steam|FEX|Lepton)|(?:Soundtrack|OST|Server|SDK|Runtime|Tools?|Editor|Kit)\b/;
const NO_GAMES = new Set(["tool", "config", "music", "dlc"]);
const WINDOWS_PROGRAM = /\.(?:exe|bat|cmd|msi|lnk)$/i;
const STATES = ["update-needed", "files-missing", "corrupt"] as const;

export function steamSource(install: SteamInstall, all: readonly SteamInstall[], context: Context): Source {
  const { root, packaging, libraries, home } = install;
  const { warn, ownFolder } = context;
  const accounts = once(() => readAccounts(root, warn));
  const accountFile = <T>(name: string, read: (path: string) => T): T | undefined => {
    const { config } = accounts();
    return config ? read(inAnyCase(config, name)) : undefined;
  };
  const config = once(() => readKeyValues(configFile(root), warn));
  const localConfig = once(() => localConfigIn(accountFile("localconfig.vdf", (path) => readKeyValues(path, warn))));
  const shortcuts = once(() => {
    const list = accountFile("shortcuts.vdf", (path) => readFile(path, parseShortcuts, warn)) ?? [];
    return new Map(list.toReversed().map((shortcut) => [shortcut.id, shortcut]));
  });
  const manifests = once(() => openManifests(libraries, warn));
  const info = once(() => openAppInfo(inAnyCase(root, "appcache/appinfo.vdf"), warn));
  const play = once(() => readSteamPlay(info()));
  const toolbox = once(() =>
    toolboxOf(
      install.toolFolders,
      (fault) => readTools(install, play(), (id) => folderOf(manifests().get(id)), fault),
      warn,
    ),
  );
  const prefixFolders = once(() =>
    libraries.flatMap(({ steamapps }) => (steamapps && openFolder(inAnyCase(steamapps, "compatdata"), warn)) || []),
  );
  const ownLogs = once((): LogPlace[] => [
    { kind: "console", path: inAnyCase(root, "logs/console-linux.txt") },
    { kind: "compat", path: inAnyCase(root, "logs/compat_log.txt") },
  ]);
  const runtimes = once(() => readRuntimes(manifests(), toolbox().tools, pathOf));

  function pathOf({ id, installDir, library }: Manifest): string {
    return inAnyCase(
      library.steamapps ?? join(library.path, "steamapps"),
      `common/${installDir || installDirOf(info(), id)}`,
    );
  }

  function folderOf(manifest: Manifest | undefined): string | null {
    return manifest?.library.steamapps && !/(?:^|\/)\.\.(?:\/|$)/.test(manifest.installDir)
      ? ownFolder(pathOf(manifest))
      : null;
  }

  /** Steam starts a shortcut in one folder, and its program can lie in another. */
  function shortcutFolder({ executable, startFolder }: Shortcut): string | null {
    const [start, beside] = [ownFolder(startFolder), ownFolder(dirname(executable))];
    return start && (!beside || isWithin(beside, start)) ? start : beside;
  }

  function gameOf(manifest: Manifest): GameRef | null {
    const { id } = manifest;
    if (isValveTool(manifest)) return null;
    let { name } = manifest;
    if (!name || MAY_BE_NO_GAME.test(name)) {
      if (NO_GAMES.has(typeOf(info(), id))) return null;
      name ||= nameOf(info(), id) || manifest.installDir;
      if (!name && manifest.library.steamapps) return null;
      name ||= `Steam app ${id}`;
    }
    return {
      id,
      name,
      launcher: "steam",
      installed: true,
      lastPlayed: (localConfig().lastPlayed.get(id) ?? 0) * 1000 || null,
    };
  }

  const shortcutGame = ({ id, name, lastPlayed }: Shortcut): GameRef => ({
    id,
    name,
    launcher: "shortcut",
    installed: true,
    lastPlayed: lastPlayed * 1000 || null,
  });

  const installed = once((): GameRef[] => [
    ...manifests()
      .all()
      .map(gameOf)
      .filter((game) => game !== null),
    ...Array.from(shortcuts().values(), shortcutGame).reverse(),
  ]);

  function withId(id: string): GameRef | null {
    const [shortcut, manifest] = [shortcuts().get(id), manifests().get(id)];
    return shortcut ? shortcutGame(shortcut) : manifest ? gameOf(manifest) : null;
  }

  function uninstalled(isWanted: (name: string) => boolean): GameRef[] {
    const games: GameRef[] = [];
    const [cache, present] = [info(), manifests()];
    cache.forEachId((id) => {
      const name = nameOf(cache, id);
      if (name && isWanted(name) && !present.get(id) && typeOf(cache, id) === "game")
        games.push({ id, name, launcher: "steam", installed: false, lastPlayed: null });
    });
    return games;
  }

  const optionsOf = (id: string): string =>
    shortcuts().get(id)?.launchOptions ?? localConfig().launchOptions.get(id) ?? "";

  function prefixesOf(id: string): string[] {
    const prefixIn = (data: string | null): string[] => {
      const real = data && statOf(`${data}/pfx`) && ownFolder(`${data}/pfx`);
      return real ? [real] : [];
    };
    const usedAt = (prefix: string): number => statOf(`${prefix}.lock`)?.mtimeMs ?? 0;
    const own = prefixFolders()
      .flatMap((folder) => prefixIn(`${folder}/${id}`))
      .sort((a, b) => usedAt(b) - usedAt(a));
    return [...new Set([...prefixIn(folderSetIn(optionsOf(id), "STEAM_COMPAT_DATA_PATH", home)), ...own])];
  }

  /** The build that starts when the player forces nothing. */
  function usualBuild(
    id: string,
    folder: string | null,
    prefix: string | null,
    valvePick: string | undefined,
  ): Game["build"] {
    const shortcut = shortcuts().get(id);
    if (shortcut) return WINDOWS_PROGRAM.test(shortcut.executable) ? "windows" : "native";
    const builds = buildsOf(info(), id);
    if (builds.length === 1) return builds[0] ?? "unknown";
    if (builds.length === 2) {
      // Valve can prefer the Windows build, and the files show whether Steam went along.
      const program = valvePick && detailsOf(info(), id, "native").executable;
      return program && !(folder && statOf(inAnyCase(folder, program))) ? "windows" : "native";
    }
    const names = folder ? listFolder(folder).map(({ name }) => name) : [];
    if (names.some((name) => /\.(?:sh|x86|x86_64)$/.test(name)) && !prefix) return "native";
    return prefix || names.some((name) => WINDOWS_PROGRAM.test(name)) ? "windows" : "unknown";
  }

  function describe(ref: GameRef): Game {
    const { id } = ref;
    const shortcut = shortcuts().get(id);
    const folder = shortcut ? shortcutFolder(shortcut) : folderOf(manifests().get(id));
    const prefix = prefixesOf(id)[0] ?? null;
    const mapping = find(config(), ...TOOL_MAPPING, id);
    const forcedProton = forcedBy(mapping);
    const onDeck = !shortcut && context.isDeck() ? deckRuntimeOf(info(), id) : undefined;
    const valvePick = onDeck === "native" ? undefined : onDeck || play().pinned(id);
    const tool = play().unalias(
      textAt(mapping, "name") || valvePick || textAt(config(), ...TOOL_MAPPING, "0", "name") || "proton-stable",
    );
    const runsLinux = tool.startsWith("steamlinuxruntime");
    const build = runsLinux ? "native" : forcedProton ? "windows" : usualBuild(id, folder, prefix, valvePick);
    return {
      ...ref,
      build,
      proton: build === "native" ? null : tool,
      forcedProton,
      launchOptions: optionsOf(id),
      folder,
      prefix,
    };
  }

  function logsOf(game: Game, logId: string): LogPlace[] {
    const folder =
      folderSetIn(game.launchOptions, "PROTON_LOG_DIR", home, game.folder) ??
      (context.places.env.PROTON_LOG_DIR || home);
    return [{ kind: "proton", path: join(folder, `steam-${logId}.log`) }, ...ownLogs()];
  }

  function setup(game: Game): ReturnType<Source["setup"]> {
    const [shortcut, manifest] = [shortcuts().get(game.id), manifests().get(game.id)];
    const logId = shortcut ? shortcutGameId(game.id) : game.id;
    const details = shortcut
      ? { executable: null, builds: game.build === "unknown" ? {} : { [game.build]: 0 }, ratings: [] }
      : detailsOf(info(), game.id, game.build === "native" ? "native" : "windows");
    const program = details.executable?.replaceAll("\\", "/").replace(/^\.?\//, "");
    const inFolder = program && game.folder && inAnyCase(game.folder, program);
    const named = game.folder ?? (manifest ? pathOf(manifest) : shortcut?.executable);
    const obstacle = manifest?.library.obstacle ?? (named ? obstacleAt(named) : null);
    // A game that is still downloading has no folder yet.
    const isGone =
      manifest?.library.steamapps &&
      !(manifest.flags & FLAGS["update-needed"]) &&
      !game.folder &&
      !obstacle &&
      !statOf(pathOf(manifest));
    const flags = (manifest?.flags ?? 0) | (isGone ? FLAGS["files-missing"] : 0);
    return {
      ...details,
      packaging,
      root,
      library: manifest?.library.path ?? null,
      unmountedLibrary: manifest && !manifest.library.steamapps && !obstacle ? manifest.library.path : null,
      unreadable: [...(obstacle ? [obstacle] : []), ...toolbox().obstaclesTo(game.proton)],
      logId,
      executable: shortcut ? realProgram(shortcut.executable) : program?.includes("://") ? program : inFolder || null,
      state: STATES.filter((state) => flags & FLAGS[state]),
      prefixes: prefixesOf(game.id),
      tools: toolbox().tools,
      toolsFolder: install.toolFolders[0] as string,
      runtimes: runtimes(),
      steamInput: inputModeIn(localConfig().input, game.id),
      logs: logsOf(game, logId),
    };
  }

  /** A prefix is shared through a link in `compatdata`, or by naming it in the launch options. */
  function chosenPrefixes(): ReturnType<Source["chosenPrefixes"]> {
    const chosen = new Set<string>();
    for (const folder of prefixFolders())
      for (const entry of listFolder(folder)) if (entry.isSymbolicLink()) chosen.add(entry.name);
    for (const id of [...localConfig().launchOptions.keys(), ...shortcuts().keys()])
      if (optionsOf(id).includes("STEAM_COMPAT_DATA_PATH")) chosen.add(id);
    return [...chosen]
      .flatMap((id) => withId(id) ?? [])
      .flatMap((game) =>
        prefixesOf(game.id)
          .slice(0, 1)
          .map((prefix) => ({ game, prefix })),
      );
  }

  return {
    found: { launcher: "steam", packaging, root, libraries: libraries.map(({ path }) => path) },
    steam: install,
    accounts: () => accounts().identifiers,
    installed,
    withId,
    uninstalled,
    describe,
    setup,
    chosenPrefixes,
    isLauncher: (process) => isSteamOf(process, install, all),
    stored: (game, name) => storedSetting(root, accounts().config, game, name),
    byHand: (game, name, value) => inSteamByHand(game, name, value, toolbox().tools),
  };
}
