import { basename, join } from "node:path";
import { inAnyCase, statOf } from "@funfa/files/paths";
import type { CompatTool, Game, GameRef, LogPlace } from "@funfa/plan/game";
import { once } from "@funfa/plan/once";
import { expandHome } from "@funfa/plan/places";
import { openFolder, realProgram } from "../files.ts";
import {
  byHandIn,
  conditionOf,
  gamesOf,
  type Homes,
  homesOf,
  prefixIn,
  protonLogs,
  withoutSteam,
} from "../other-launchers.ts";
import { at, documentSetting, stringAt } from "../settings/document.ts";
import type { Context, Source } from "../source.ts";
import { buildsIn, toolboxOf, wineBuild } from "../tool-builds.ts";
import { json } from "./json.ts";
import { gogExecutable, type HeroicGame, readHeroicLibrary, readJson } from "./library.ts";
import { buildOf, optionsMapping, protonMapping } from "./mappings.ts";

const PAGES = {
  launcher: "Heroic",
  open: "Settings",
  tool: "Wine > Wine Version",
  variables: "Advanced > Environment Variables",
  wrappers: "Advanced > Wrapper command",
  args: "Advanced > Game Arguments",
};

function heroicSource(root: string, homes: Homes, context: Context): Source {
  const { warn, ownFolder } = context;
  const { home } = context.places;
  const library = once(() => readHeroicLibrary(root, warn));
  const defaults = once(() => at(readJson(join(root, "config.json"), warn), "defaultSettings"));
  const toolsFolder = join(root, "tools/proton");
  const toolFolders = [toolsFolder, join(root, "tools/wine"), ...context.steamToolFolders];
  const toolbox = once(() => toolboxOf(toolFolders, (fault) => buildsIn(toolFolders, fault), warn));
  const tools = (): CompatTool[] => toolbox().tools;
  const appNameOf = (game: GameRef): string => game.id.slice("heroic:".length);
  const settingsFile = (game: GameRef): string => join(root, "GamesConfig", `${appNameOf(game)}.json`);

  function settingsOf(game: GameRef): { data: unknown; setting(key: string): unknown } {
    const data = readJson(settingsFile(game), warn);
    return { data, setting: (key) => at(data, appNameOf(game), key) ?? at(defaults(), key) };
  }

  function describe(ref: GameRef): Game {
    const game = library().get(ref.id);
    const { data, setting } = settingsOf(ref);
    const build = !game?.ref.installed ? "unknown" : game.isNative ? "native" : "windows";
    return {
      ...ref,
      build,
      proton: (build !== "native" && buildOf(setting("wineVersion")).name) || null,
      forcedProton: protonMapping(appNameOf(ref), tools).valueIn(data),
      launchOptions: optionsMapping(appNameOf(ref), defaults(), home).valueIn(data),
      folder: ownFolder(game?.folder ?? ""),
      prefix: build === "windows" ? prefixIn(expandHome(stringAt(setting("winePrefix")), home), context) : null,
    };
  }

  function executableOf(known: HeroicGame, { folder }: Game, chosen: string): string | null {
    const usual =
      known.runner === "gog" && folder ? (known.isNative ? "start.sh" : gogExecutable(known, folder, warn)) : "";
    const program = (chosen || known.executable || usual).replaceAll("\\", "/");
    return realProgram(program) ?? (program && folder ? inAnyCase(folder, program) : null);
  }

  /** Older versions keep the log beside the settings. */
  function launchLog({ appName, runner }: HeroicGame): LogPlace {
    const path = join(homes.state, "Heroic/logs/games", `${appName}_${runner}`, "launch.log");
    const old = join(root, "GamesConfig", `${appName}-lastPlay.log`);
    return { kind: "launcher", path: !statOf(path) && statOf(old) ? old : path };
  }

  function setup(game: Game): ReturnType<Source["setup"]> {
    const known = library().get(game.id);
    const { setting } = settingsOf(game);
    const executable = known ? executableOf(known, game, stringAt(setting("targetExe"))) : null;
    const inUse = buildOf(setting("wineVersion"));
    const isUnlisted =
      inUse.name && !tools().some(({ name }) => name === inUse.name) && statOf(stringAt(setting("wineVersion"), "bin"));
    const unlisted = isUnlisted
      ? [
          {
            ...wineBuild(inUse.name, inUse.folder),
            ...(statOf(join(inUse.folder, "proton")) && { family: "other" as const }),
          },
        ]
      : [];
    return {
      ...withoutSteam(game),
      packaging: homes.packaging,
      root,
      executable,
      ...conditionOf(isUnlisted ? { ...game, proton: null } : game, known?.folder ?? "", toolbox()),
      tools: [...tools(), ...unlisted],
      toolsFolder,
      logs: known
        ? [...protonLogs(game, executable, homes, home, `heroic-${basename(known.folder)}`), launchLog(known)]
        : [],
    };
  }

  return {
    found: { launcher: "heroic", packaging: homes.packaging, root, libraries: [] },
    ...gamesOf(library, describe),
    setup,
    isLauncher: ({ name }) => /^heroic/i.test(name),
    stored(game, name) {
      if (name === "steamInput" || !library().has(game.id)) return null;
      const appName = appNameOf(game);
      const mapping = name === "proton" ? protonMapping(appName, tools) : optionsMapping(appName, defaults(), home);
      return documentSetting(settingsFile(game), json, mapping);
    },
    byHand: byHandIn(PAGES, home),
  };
}

export const findHeroic = (context: Context): Source[] =>
  homesOf(context.places, "com.heroicgameslauncher.hgl").flatMap((homes) => {
    const root = openFolder(join(homes.config, "heroic"), context.warn);
    return root ? [heroicSource(root, homes, context)] : [];
  });
