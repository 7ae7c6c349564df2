import { join } from "node:path";
import { statOf } from "@funfa/files/paths";
import type { CompatTool } from "@funfa/plan/game";
import { listFolder, readFile, type Warn } from "./files.ts";
import { type Entry, textAt } from "./keyvalues/entry.ts";
import { parseText } from "./keyvalues/text.ts";

export const readKeyValues = (path: string, warn: Warn): Entry | undefined =>
  readFile(path, (bytes) => parseText(bytes.toString("latin1")), warn);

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
      if (builds.has(name) || name.startsWith(".")) continue;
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
