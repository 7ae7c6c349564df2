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

  const doubled = new Set<string>();
  /** An id must mean one thing, so a game that two installs of a launcher hold goes to where it was played last. */
  const installed = once(() => {
    const games = new Map<string, { game: GameRef; source: Source }>();
    for (const source of sources) {
      for (const game of source.installed()) {
        const [here, other] = [{ game, source }, games.get(game.id)];
        const kept = !other || (game.lastPlayed ?? 0) > (other.game.lastPlayed ?? 0) ? here : other;
        games.set(game.id, kept);
        if (other) doubled.add(game.id);
      }
    }
    return games;
  });

  const uninstalled = once(() => {
    const games = sources.flatMap((source) => source.uninstalled().map((game) => ({ game, source })));
    return new Map(games.filter(({ game }) => !installed().has(game.id)).map((entry) => [entry.game.id, entry]));
  });

  const chosenPrefixes = once(() =>
    Map.groupBy(
      sources.flatMap((source) => source.chosenPrefixes()),
      ({ prefix }) => prefix,
    ),
  );
  return { sources, installed, uninstalled, chosenPrefixes, doubled };
}

/** Every launcher on this computer, for reading only. Nothing but where they are is read before it is asked for. */
export function readLaunchers(places: Places, options: LauncherOptions = {}): Reader {
  const warnings = new Set<string>();
  const isDeck = once(() => options.isDeck?.() ?? false);
  const fresh = () => once(() => scan(places, isDeck, (message) => warnings.add(message)));
  let state = fresh();

  function findSource(game: GameRef): Source | undefined {
    const candidates = state().sources.filter(({ found }) => found.launcher === launcherOf(game));
    if (candidates.length < 2) return candidates[0];
    return (state().installed().get(game.id) ?? state().uninstalled().get(game.id))?.source ?? candidates[0];
  }

  function sourceOf(game: GameRef): Source {
    const source = findSource(game);
    if (source) return source;
    throw new FunfaError("failed", `The launcher of ${game.name} was not found on this computer.`, {
      next: "`funfa list` shows the games that were found.",
    });
  }

  function sharersOf({ id, prefix }: Game): string[] {
    if (!prefix) return [];
    const owner = state()
      .installed()
      .get(/\/compatdata\/(\d+)\/pfx$/.exec(prefix)?.[1] ?? "");
    const users = [...(state().chosenPrefixes().get(prefix) ?? []), ...(owner ? [owner] : [])];
    return [...new Set(users.filter(({ game }) => game.id !== id).map(({ game }) => game.name))];
  }

  return {
    found: state().sources.map(({ found }) => found),
    sourceOf,
    warnings: () => [...warnings],
    accounts: () => [...new Set(state().sources.flatMap((source) => source.accounts()))],
    installed: () => Array.from(state().installed().values(), ({ game }) => game),
    uninstalled: () => Array.from(state().uninstalled().values(), ({ game }) => game),
    describe: (games) =>
      games.flatMap((game) => {
        const source = findSource(game);
        if (source && state().doubled.has(game.id)) {
          const choose = source.steam ? " STEAM_DIR chooses the other." : "";
          warnings.add(`${game.name} is in two installs of its launcher. funfa uses ${source.found.root}.${choose}`);
        }
        return source ? withoutLogins(source.describe(game)) : [];
      }),
    setup: (game) => ({ ...sourceOf(game).setup(game), prefixSharedWith: sharersOf(game) }),
    reload: () => {
      state = fresh();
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
