import { join } from "node:path";
import { obstacleAt, statOf } from "@funfa/files/paths";
import type { CompatTool } from "@funfa/plan/game";
import { listFolder, openFolder, readFile, type Warn } from "./files.ts";
import { textAt } from "./keyvalues/entry.ts";
import { readKeyValues } from "./keyvalues/file.ts";

/** The builds in a launcher's folders of tools, and what stood in the way of reading them. */
export interface Toolbox {
  tools: CompatTool[];
  /** Why a tool that is not listed may be installed all the same. */
  obstaclesTo(name: string | null): string[];
}

export function toolboxOf(parents: readonly string[], read: (warn: Warn) => CompatTool[], warn: Warn): Toolbox {
  const faults: string[] = [];
  const tools = read((fault) => {
    faults.push(fault);
    warn(fault);
  });
  const shut = parents.flatMap((parent) => obstacleAt(parent) ?? []);
  return {
    tools,
    obstaclesTo(name) {
      if (!name || tools.some((tool) => tool.name === name)) return [];
      // Another build's damaged file does not hide that this one is gone.
      return [
        ...shut,
        ...faults.filter((fault) => ["/", ":", ".vdf", "-x86_64"].some((end) => fault.includes(`/${name}${end}`))),
      ];
    },
  };
}

export function versionIn(name: string): CompatTool["version"] {
  const [, major, minor] = /(?<!\d)(\d{1,3})[.-](\d{1,3})(?!\d)/.exec(name) ?? [];
  return major ? [Number(major), Number(minor)] : null;
}

function familyOf(name: string): CompatTool["family"] {
  if (/^GE-Proton|^Proton-GE|^Proton-[\d.]+-GE/i.test(name)) return "GE-Proton";
  return /cachyos/i.test(name) ? "proton-cachyos" : "other";
}

/** The Steam Linux Runtime that a build asks for. */
export const runtimeOf = (folder: string, warn: Warn): string | null =>
  textAt(readKeyValues(join(folder, "toolmanifest.vdf"), warn), "manifest", "require_tool_appid") ?? null;

/** A Proton build that the player installed. A name such as GE-Proton-latest leaves the version to its `version` file. */
export function customProton(name: string, displayName: string, folder: string, warn: Warn): CompatTool {
  const version = versionIn(name) ?? versionIn(readFile(join(folder, "version"), String, warn) ?? "");
  return { name, displayName, family: familyOf(name), version, folder, runtimeAppId: runtimeOf(folder, warn) };
}

/** The Proton and Wine builds in some folders, named after their own folders as Heroic and Lutris name them. */
export function buildsIn(parents: readonly string[], warn: Warn): CompatTool[] {
  const builds = new Map<string, CompatTool>();
  for (const parent of parents) {
    for (const { name } of listFolder(parent, warn)) {
      const folder = join(parent, name);
      if (builds.has(name) || name.startsWith(".") || !openFolder(folder, warn)) continue;
      // These launchers bring their own runtime, so none is needed from Steam.
      if (statOf(join(folder, "proton")))
        builds.set(name, { ...customProton(name, name, folder, warn), runtimeAppId: null });
      else if (statOf(join(folder, "bin/wine"))) builds.set(name, wineBuild(name, folder));
    }
  }
  return [...builds.values()];
}

export const wineBuild = (name: string, folder: string | null): CompatTool => ({
  name,
  displayName: name,
  family: "wine",
  version: versionIn(name),
  folder,
  runtimeAppId: null,
});
