import { FunfaError } from "@funfa/plan/error";
import type { Game, GameRef } from "@funfa/plan/game";
import { once } from "@funfa/plan/once";
import { isWithin, type Places } from "@funfa/plan/places";
import { findHeroic } from "./heroic/source.ts";
import type { Launchers } from "./launcher.ts";
import { findLutris } from "./lutris/source.ts";
import { makeOwnFolder } from "./own-folder.ts";
import { belongsTo, userProcesses } from "./processes.ts";
import { type Context, isRunning, type Source } from "./source.ts";
import { findSteamInstalls } from "./steam/installs.ts";
import { steamSource } from "./steam/source.ts";

export interface LauncherOptions {
  /** On a Deck, Steam follows Valve's choice of Proton for each game. Asked only when a game is described. */
  isDeck?(): boolean;
}

export interface Reader extends Omit<Launchers, "openSettings"> {
  /** The install that holds a game. Throws when its launcher is not on this computer. */
  sourceOf(game: GameRef): Source;
}

const launcherOf = (game: GameRef): string => (game.launcher === "shortcut" ? "steam" : game.launcher);

/** A folder that holds the whole prefix holds its logins too, so it cannot be shown as the game's. */
const withoutLogins = (game: Game): Game =>
  game.folder && game.prefix && isWithin(`${game.prefix}/drive_c/users`, game.folder)
    ? { ...game, folder: null }
    : game;

function scan(places: Places, isDeck: () => boolean, warn: Context["warn"]) {
  const ownFolder = once(() =>
    makeOwnFolder(
      places,
      sources.map(({ found }) => found),
      warn,
    ),
  );
  const steams = findSteamInstalls(places, warn);
  const steamToolFolders = steams.flatMap(({ packaging, toolFolders }) =>
    packaging === "native" ? toolFolders.slice(0, 1) : [],
  );
  const context: Context = { places, warn, isDeck, steamToolFolders, ownFolder: (path) => ownFolder()(path) };
  const sources: Source[] = [
    ...steams.map((install) => steamSource(install, steams, context)),
    ...findHeroic(context),
    ...findLutris(context),
  ];

  /** The installs that hold a game, the one where it was played last first. Two of one launcher can hold the same. */
  const holdersOf = (id: string): { game: GameRef; source: Source }[] =>
    sources
      .flatMap((source) => {
        const game = source.withId(id);
        return game ? [{ game, source }] : [];
      })
      .sort((a, b) => (b.game.lastPlayed ?? 0) - (a.game.lastPlayed ?? 0));

  /** An id must mean one thing, so a game that two installs hold is listed where it was played last. */
  const installed = once(() => {
    if (new Set(sources.map(({ found }) => found.launcher)).size === sources.length)
      return sources.flatMap((source) => source.installed());
    const ids = new Set(sources.flatMap((source) => source.installed().map(({ id }) => id)));
    return [...ids].flatMap((id) => holdersOf(id)[0]?.game ?? []);
  });

  const knownTo = new Map<string, Source>();
  function uninstalled(isWanted: (name: string) => boolean = () => true): GameRef[] {
    const games = new Map<string, GameRef>();
    for (const source of sources) {
      for (const game of source.uninstalled(isWanted)) {
        if (sources.length > 1 && holdersOf(game.id).length > 0) continue;
        games.set(game.id, game);
        knownTo.set(game.id, source);
      }
    }
    return [...games.values()];
  }

  const chosenPrefixes = once(() =>
    Map.groupBy(
      sources.flatMap((source) => source.chosenPrefixes()),
      ({ prefix }) => prefix,
    ),
  );
  return { sources, installed, uninstalled, holdersOf, knownTo, chosenPrefixes };
}

/** Every launcher on this computer, for reading only. Nothing but where they are is read before it is asked for. */
export function readLaunchers(places: Places, options: LauncherOptions = {}): Reader {
  const warnings = new Set<string>();
  const isDeck = once(() => options.isDeck?.() ?? false);
  const fresh = () => once(() => scan(places, isDeck, (message) => warnings.add(message)));
  let state = fresh();

  const installsFor = (game: GameRef): Source[] =>
    state().sources.filter(({ found }) => found.launcher === launcherOf(game));

  /** A game that was described before stays with the install that has its files, so that undo finds its change. */
  function findSource(game: GameRef | Game): Source | undefined {
    const candidates = installsFor(game);
    if (candidates.length < 2) return candidates[0];
    const holders = state().holdersOf(game.id);
    const hasItsFiles = (holder: (typeof holders)[number]): boolean =>
      "folder" in game && game.folder !== null && holder.source.describe(holder.game).folder === game.folder;
    const holder = (holders.length > 1 && holders.find(hasItsFiles)) || holders[0];
    return holder?.source ?? state().knownTo.get(game.id) ?? candidates[0];
  }

  function sourceOf(game: GameRef): Source {
    const source = findSource(game);
    if (source) return source;
    throw new FunfaError("failed", `The launcher of ${game.name} was not found on this computer.`, {
      next: "`funfa list` shows the games that were found.",
    });
  }

  function nameOtherInstall(game: GameRef, source: Source): void {
    if (installsFor(game).length < 2) return;
    const other = state()
      .holdersOf(game.id)
      .find((holder) => holder.source !== source)?.source.found.root;
    if (!other) return;
    const choose = source.steam ? ` For the other, set STEAM_DIR to ${other}.` : "";
    warnings.add(`${game.name} is in two installs of its launcher. funfa uses ${source.found.root}.${choose}`);
  }

  function sharersOf({ id, prefix }: Game): string[] {
    if (!prefix) return [];
    const ownerId = /\/compatdata\/(\d+)\/pfx$/i.exec(prefix)?.[1] ?? id;
    const owner = ownerId === id ? undefined : state().holdersOf(ownerId)[0];
    const users = [...(state().chosenPrefixes().get(prefix) ?? []), ...(owner ? [owner] : [])];
    return [...new Set(users.filter(({ game }) => game.id !== id).map(({ game }) => game.name))];
  }

  return {
    found: state().sources.map(({ found }) => found),
    sourceOf,
    warnings: () => [...warnings],
    accounts: () => [...new Set(state().sources.flatMap((source) => source.accounts()))],
    installed: () => [...state().installed()],
    withId: (id) => state().holdersOf(id)[0]?.game ?? null,
    uninstalled: (isWanted) => state().uninstalled(isWanted),
    describe: (games) =>
      games.flatMap((game) => {
        const source = findSource(game);
        if (source) nameOtherInstall(game, source);
        return source ? withoutLogins(source.describe(game)) : [];
      }),
    setup: (game) => ({ ...sourceOf(game).setup(game), prefixSharedWith: sharersOf(game) }),
    reload: () => {
      state = fresh();
      // Otherwise each reading of a large library is still in memory while the next is made.
      Bun.gc(true);
    },
    isGameRunning: (game) => {
      const prefixes = findSource(game)?.setup(game).prefixes ?? [];
      return userProcesses(places)?.some((process) => belongsTo(process, game, prefixes)) ?? true;
    },
    isLauncherRunning: (game) => {
      const source = findSource(game);
      return source ? isRunning(source, places) : false;
    },
  };
}
