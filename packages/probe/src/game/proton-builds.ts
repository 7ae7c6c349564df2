import { join } from "node:path";
import { entriesOf, statOf } from "@funfa/files/paths";
import { readStart, readText } from "@funfa/files/read";
import type { ProtonBuild, Protonfix } from "@funfa/plan/evidence";
import type { CompatTool, Game } from "@funfa/plan/game";
import type { Environment } from "@funfa/plan/places";
import type { GameHome } from "./game-home.ts";

// These scripts are only ever read as text.

const LARGEST_SCRIPT = 1 << 20;
const LARGEST_FIX = 32_768;
/** Quoted, so that a name in a comment does not count. */
const VARIABLE = /["']([A-Z_][A-Z\d_]{3,63})["']/g;

const scriptText = (path: string): string => readStart(path, LARGEST_SCRIPT)?.toString("latin1") ?? "";

/** `default_compat_config` is made of blocks: `if appid in [ids]:`, then a `ret.add("flag")` on each line. */
function flagsFor(script: string, appId: string): string[] {
  const start = script.indexOf("def default_compat_config");
  if (start < 0) return [];
  const end = script.indexOf("\n    return ", start);
  const blocks = script.slice(start, end < 0 ? undefined : end).split("if appid in ");
  const flags = blocks.slice(1).flatMap((block) => {
    if (!block.includes(appId)) return [];
    const [ids = "", body = ""] = block.replace(/#.*/g, "").split(/[\])]:/, 2);
    if (!ids.includes(`"${appId}"`) && !ids.includes(`'${appId}'`)) return [];
    // Only the lines that stand directly in the block: the rest depend on something more.
    const lines = body.split("\n").filter((line) => line.trim());
    const indentOf = (line = ""): number => line.length - line.trimStart().length;
    const after = lines.findIndex((line) => indentOf(line) < indentOf(lines[0]));
    return lines
      .slice(0, after < 0 ? undefined : after)
      .filter((line) => indentOf(line) === indentOf(lines[0]))
      .flatMap((line) => line.trim().match(/^ret\.add\(["'](\w+)["']\)/)?.[1] ?? []);
  });
  return [...new Set(flags)];
}

function cpuLimitFor(script: string, appId: string): number | null {
  const start = script.indexOf("default_cpu_limit = {");
  if (start < 0) return null;
  const limits = script.slice(start, script.indexOf("}", start)).matchAll(/"(\d{1,10})" {0,16}: {0,16}"?(\d{1,4})/g);
  return Number([...limits].find(([, id]) => id === appId)?.[2]) || null;
}

export function readProtonBuild(name: string, folder: string, game: Game): ProtonBuild {
  const script = scriptText(join(folder, "proton"));
  const fixes = join(folder, "protonfixes");
  const modules = statOf(fixes) ? entriesOf(fixes).filter((entry) => entry.name.endsWith(".py")) : [];
  const variablesIn = (text: string): string[] => text.match(VARIABLE)?.map((quoted) => quoted.slice(1, -1)) ?? [];
  const own = variablesIn(script);
  const all = [...own, ...modules.flatMap((module) => variablesIn(scriptText(join(fixes, module.name))))];
  return {
    name,
    variables: own.length > 0 ? [...new Set(all.filter((variable) => variable.includes("_")))] : null,
    flags: flagsFor(script, game.id),
    cpuLimit: cpuLimitFor(script, game.id),
  };
}

const fixFolders = ({ folder }: CompatTool): string[] =>
  folder ? ["gamefixes-steam", "gamefixes"].map((name) => join(folder, "protonfixes", name)) : [];

export const shipsProtonfix = (tools: CompatTool[], game: Game): boolean =>
  tools.flatMap(fixFolders).some((folder) => statOf(join(folder, `${game.id}.py`)));

/** The fix that the game's Proton runs, or else the one in the newest build that has one. */
export function findProtonfix(game: Game, tools: CompatTool[], home: GameHome, env: Environment): Protonfix | null {
  if (!/^\d+$/.test(game.id)) return null;
  const file = `${game.id}.py`;
  const current = tools.find((tool) => tool.name === game.proton);
  const runsFixes = current?.folder != null && statOf(join(current.folder, "protonfixes")) !== null;
  // Any value turns protonfixes off, even 0.
  const disabled = env.PROTONFIXES_DISABLE !== undefined || /\bPROTONFIXES_DISABLE=/.test(game.launchOptions);
  const age = ({ version }: CompatTool): number => (version ? version[0] * 1000 + version[1] : 0);
  const newestFirst = tools.toSorted((a, b) => age(b) - age(a));

  const inUse = [join(home.configHome, "protonfixes/localfixes"), ...(current ? fixFolders(current) : [])];
  for (const folder of [...inUse, ...newestFirst.flatMap(fixFolders)]) {
    const from = join(folder, file);
    const python = readText(from, LARGEST_FIX);
    if (python === null) continue;
    return { from, active: runsFixes && !disabled && game.build !== "native" && inUse.includes(folder), python };
  }
  return null;
}
