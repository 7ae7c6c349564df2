import { dirname, join, resolve } from "node:path";
import { inAnyCase, obstacleAt, realFolder, statOf } from "@funfa/files/paths";
import type { CompatTool, SteamRuntime } from "@funfa/plan/game";
import { listFolder, type Warn } from "../files.ts";
import { type Entry, entriesAt, find, textAt } from "../keyvalues/entry.ts";
import { readKeyValues } from "../keyvalues/file.ts";
import { customProton, runtimeOf, versionIn } from "../tool-builds.ts";
import { type AppInfo, appShape } from "./appinfo.ts";
import type { SteamInstall } from "./installs.ts";
import { FLAGS, type Manifest, type Manifests } from "./manifests.ts";

/** For when Steam's cache cannot be read, or is older than a build that is installed. */
const VALVE_PROTONS = [
  ["proton_experimental", "1493710", "Proton Experimental"],
  ["proton_hotfix", "2180100", "Proton Hotfix"],
  ["proton_11", "4628710", "Proton 11.0"],
  ["proton_10", "3658110", "Proton 10.0"],
  ["proton_9", "2805730", "Proton 9.0"],
  ["proton_8", "2348590", "Proton 8.0"],
  ["proton_7", "1887720", "Proton 7.0"],
  ["proton_63", "1580130", "Proton 6.3"],
  ["proton_513", "1420170", "Proton 5.13"],
] as const;

const RUNTIMES = new Map([
  ["1070560", "Steam Linux Runtime 1.0 (scout)"],
  ["1391110", "Steam Linux Runtime 2.0 (soldier)"],
  ["1628350", "Steam Linux Runtime 3.0 (sniper)"],
  ["4183110", "Steam Linux Runtime 4.0"],
  ["4185400", "Steam Linux Runtime 4.0 (arm64)"],
  ["1826330", "Proton EasyAntiCheat Runtime"],
  ["1161040", "Proton BattlEye Runtime"],
]);

const REDISTRIBUTABLES = "228980";
const STEAM_PLAY = "891390";
const TOOL_IDS = new Set([REDISTRIBUTABLES, ...RUNTIMES.keys(), ...VALVE_PROTONS.map(([, id]) => id)]);
const STEAM_PLAY_KEYS = appShape({ extended: { compat_tools: true, app_mappings: { "*": { tool: true } } } });

export const isValveTool = ({ id, name }: Manifest): boolean =>
  TOOL_IDS.has(id) || /^(?:Proton (?:\d+\.\d|Experimental|Next)|Steam Linux Runtime)/.test(name);

/** Valve's list of its tools, and of the games that it pins to one. */
export interface SteamPlay {
  tools: Entry[];
  pinned(id: string): string | undefined;
  /** The internal name behind an alias such as proton-stable. */
  unalias(name: string): string;
}

export function readSteamPlay(info: AppInfo): SteamPlay {
  const extended = find(info.app(STEAM_PLAY, STEAM_PLAY_KEYS), "extended");
  const tools = entriesAt(extended, "compat_tools");
  const aliases = new Map<string, string>();
  for (const tool of tools) for (const alias of textAt(tool, "aliases")?.split(",") ?? []) aliases.set(alias, tool.key);
  for (const { key } of tools) aliases.delete(key);
  return {
    tools,
    pinned: (id) => textAt(extended, "app_mappings", id, "tool"),
    unalias: (name) => aliases.get(name) ?? (name === "proton-stable" ? "proton_experimental" : name),
  };
}

type FolderOf = (appId: string) => string | null;

function valveTools(play: SteamPlay, folderOf: FolderOf, warn: Warn): CompatTool[] {
  const tool = (name: string, id: string, displayName: string, listedRuntime?: string): CompatTool => {
    const folder = folderOf(id);
    const runtimeAppId = (folder && runtimeOf(folder, warn)) ?? listedRuntime ?? null;
    return { name, displayName, family: "valve", version: versionIn(displayName), folder, runtimeAppId };
  };
  const listed = play.tools
    .filter((entry) => textAt(entry, "from_oslist") !== "linux")
    .map((entry) =>
      tool(
        entry.key,
        textAt(entry, "appid") ?? "",
        textAt(entry, "display_name") ?? entry.key,
        textAt(entry, "require_tool_appid"),
      ),
    );
  const unlisted = VALVE_PROTONS.filter(([name]) => !listed.some((other) => other.name === name));
  const known = unlisted.map(([name, id, displayName]) => tool(name, id, displayName));
  return [...listed, ...known.filter(({ folder }) => folder || listed.length === 0)];
}

function customToolsIn(file: string, warn: Warn): CompatTool[] {
  return entriesAt(readKeyValues(file, warn), "compatibilitytools", "compat_tools").flatMap((entry) => {
    const folder = realFolder(resolve(dirname(file), textAt(entry, "install_path") ?? "."));
    if (!folder || textAt(entry, "from_oslist") === "linux") return [];
    return customProton(entry.spelling, textAt(entry, "display_name") ?? entry.spelling, folder, warn);
  });
}

export function readTools(install: SteamInstall, play: SteamPlay, folderOf: FolderOf, warn: Warn): CompatTool[] {
  const custom = install.toolFolders.flatMap((parent) =>
    listFolder(parent, warn)
      .filter(({ name }) => !name.startsWith("."))
      .flatMap(({ name }) =>
        customToolsIn(
          name.endsWith(".vdf") ? join(parent, name) : inAnyCase(join(parent, name), "compatibilitytool.vdf"),
          warn,
        ),
      ),
  );
  const all = [...valveTools(play, folderOf, warn), ...custom];
  return all.filter((tool, index) => all.findIndex(({ name }) => name === tool.name) === index);
}

function damageOf({ flags, name }: Manifest, folder: string): string[] {
  const obstacle = obstacleAt(folder);
  if (obstacle) return [obstacle];
  if (!statOf(folder)) return ["its folder is missing"];
  const damage = flags & (FLAGS["files-missing"] | FLAGS.corrupt) ? ["Steam has marked its files as damaged"] : [];
  if (!name.startsWith("Steam Linux Runtime")) return damage;
  const command = textAt(
    readKeyValues(join(folder, "toolmanifest.vdf"), () => {}),
    "manifest",
    "commandline",
  );
  if (!command) return [...damage, "toolmanifest.vdf is missing, empty or damaged"];
  const program = /[^/ ][^ ]*/.exec(command)?.[0] ?? command;
  const stats = statOf(join(folder, program));
  if (!stats?.size) return [...damage, `${program} is missing or empty`];
  return stats.mode & 0o100 ? damage : [...damage, `${program} is not executable`];
}

export function readRuntimes(
  manifests: Manifests,
  tools: readonly CompatTool[],
  pathOf: (manifest: Manifest) => string,
): SteamRuntime[] {
  const runtimes: SteamRuntime[] = [];
  // A Proton names the runtime that it needs, which may be newer than any known here.
  for (const id of new Set([...RUNTIMES.keys(), ...tools.flatMap((tool) => tool.runtimeAppId ?? [])])) {
    const manifest = manifests.get(id);
    if (!manifest) continue;
    const [name, folder] = [manifest.name || RUNTIMES.get(manifest.id) || "", pathOf(manifest)];
    const { steamapps, path, obstacle } = manifest.library;
    const damage = steamapps
      ? damageOf({ ...manifest, name }, folder)
      : [obstacle ?? `its drive, ${path}, is not plugged in`];
    runtimes.push({ appId: manifest.id, name, folder, damage });
  }
  return runtimes;
}
