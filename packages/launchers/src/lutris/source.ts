import { basename, dirname, join } from "node:path";
import { inAnyCase, realFolder, statOf } from "@funfa/files/paths";
import type { CompatTool, Game, GameRef } from "@funfa/plan/game";
import { once } from "@funfa/plan/once";
import { expandHome, isWithin } from "@funfa/plan/places";
import { openFolder, readFile, realProgram, type Warn } from "../files.ts";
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
import type { Process } from "../processes.ts";
import { decode, documentSetting, stringAt } from "../settings/document.ts";
import type { Context, Source } from "../source.ts";
import { buildsIn, toolboxOf, wineBuild } from "../tool-builds.ts";
import { readLutrisLibrary } from "./library.ts";
import { optionsMapping, protonMapping } from "./mappings.ts";
import { yaml } from "./yaml.ts";

const PAGES = {
  launcher: "Lutris",
  open: "Configure, with Advanced switched on",
  tool: "Runner options > Wine version",
  variables: "System options > Environment variables",
  wrappers: "System options > Command prefix",
  args: "Game options > Arguments",
};

/** Lutris's default: the newest GE-Proton, which umu fetches by itself. */
const LATEST_GE = "ge-proton";

/** Builds that Lutris finds outside its own folders. */
const ELSEWHERE = new Map([
  ["system", "/usr"],
  ["winehq-devel", "/opt/wine-devel"],
  ["winehq-staging", "/opt/wine-staging"],
]);

const toolsIn = (folders: string[], warn: Warn): CompatTool[] => [
  ...buildsIn(folders, warn),
  ...[...ELSEWHERE].flatMap(([name, folder]) => (statOf(join(folder, "bin/wine")) ? [wineBuild(name, folder)] : [])),
  { ...wineBuild(LATEST_GE, null), displayName: "GE-Proton (Latest)", family: "GE-Proton", fetchedOnDemand: true },
];

const isLutris = (process: Process): boolean =>
  /^(?:lutris$|net\.lutris)/i.test(process.name) ||
  (process.name.startsWith("python") &&
    process
      .argv()
      .slice(1, 3)
      .some((word) => basename(word) === "lutris"));

function lutrisSource(root: string, homes: Homes, context: Context): Source {
  const { warn, ownFolder } = context;
  const { home } = context.places;
  const configRoot = realFolder(join(homes.config, "lutris")) ?? root;
  const library = once(() => readLutrisLibrary(join(root, "pga.db"), warn));
  const readYaml = (path: string | null): unknown => path && readFile(path, (bytes) => decode(yaml, bytes), warn);
  const usualTool = once(() => protonMapping.valueIn(readYaml(join(configRoot, "runners/wine.yml"))) || LATEST_GE);
  const toolsFolder = join(root, "runners/wine");
  const toolFolders = [toolsFolder, join(root, "runners/proton"), ...context.steamToolFolders];
  const toolbox = once(() => toolboxOf(toolFolders, (fault) => toolsIn(toolFolders, fault), warn));

  function settingsFile(game: GameRef): string | null {
    const config = library().get(game.id)?.config;
    return config ? join(configRoot, "games", `${config}.yml`) : null;
  }

  /** The folders as Lutris names them. Its installers make the prefix the game's folder, with the program inside. */
  function pathsOf(game: GameRef, data: unknown): { folder: string; program: string | null; prefix: string } {
    const path = (key: string): string => expandHome(stringAt(data, "game", key), home);
    const [listed, exe] = [expandHome(library().get(game.id)?.folder ?? "", home), path("exe")];
    const base = listed || path("working_dir") || path("prefix");
    const program = exe.startsWith("/")
      ? realProgram(inAnyCase("/", exe.slice(1)))
      : exe && base
        ? realProgram(inAnyCase(base, exe))
        : null;
    const prefix = path("prefix") || program?.split("/drive_c/", 2).slice(0, -1)[0] || "";
    const holdsProgram =
      listed && !statOf(join(listed, "drive_c")) && (!program || isWithin(program, realFolder(listed) ?? listed));
    return { folder: holdsProgram ? listed : program ? dirname(program) : "", program, prefix };
  }

  function describe(ref: GameRef): Game {
    const runner = library().get(ref.id)?.runner;
    const data = readYaml(settingsFile(ref));
    const paths = pathsOf(ref, data);
    const [folder, forcedProton] = [ownFolder(paths.folder), protonMapping.valueIn(data)];
    const prefix = runner === "wine" ? prefixIn(paths.prefix, context) : null;
    return {
      ...ref,
      build: runner === "wine" ? "windows" : runner === "linux" ? "native" : "unknown",
      proton: runner === "wine" ? forcedProton || usualTool() : null,
      forcedProton,
      launchOptions: optionsMapping(home).valueIn(data),
      folder,
      prefix,
    };
  }

  function setup(game: Game): ReturnType<Source["setup"]> {
    const { folder, program } = pathsOf(game, readYaml(settingsFile(game)));
    return {
      ...withoutSteam(game),
      packaging: homes.packaging,
      root,
      executable: program,
      ...conditionOf(game, folder, toolbox()),
      tools: toolbox().tools,
      toolsFolder,
      logs: protonLogs(game, program, homes, home),
    };
  }

  return {
    found: { launcher: "lutris", packaging: homes.packaging, root, libraries: [] },
    ...gamesOf(library, describe),
    setup,
    isLauncher: isLutris,
    stored(game, name) {
      const path = settingsFile(game);
      if (!path || name === "steamInput") return null;
      return documentSetting(path, yaml, name === "proton" ? protonMapping : optionsMapping(home));
    },
    byHand: byHandIn(PAGES, home),
  };
}

export const findLutris = (context: Context): Source[] =>
  homesOf(context.places, "net.lutris.Lutris").flatMap((homes) => {
    const root = openFolder(join(homes.data, "lutris"), context.warn);
    return root && statOf(join(root, "pga.db"))?.isFile() ? [lutrisSource(root, homes, context)] : [];
  });
