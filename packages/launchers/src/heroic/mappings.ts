import { basename, dirname, join } from "node:path";
import type { CompatTool } from "@funfa/plan/game";
import { WRAPPERS } from "@funfa/plan/launch-options/wrappers";
import { at, launchOptionsMapping, listAt, type Mapping, stringAt } from "../settings/document.ts";
import { isVariableName, joinField, type LaunchFields, splitField } from "../settings/launch-fields.ts";

/** Heroic's own spelling. */
const VARIABLES = "enviromentOptions";

/** Old versions put "Proton - " before a build's name, so its folder is the steadier name. */
export function buildOf(wineVersion: unknown): { name: string; folder: string } {
  const bin = stringAt(wineVersion, "bin");
  const folder = basename(bin) === "proton" ? dirname(bin) : dirname(dirname(bin));
  const isOwnBuild = bin.startsWith("/") && !["/", "/usr", "/usr/local", "/app"].includes(folder);
  return { name: isOwnBuild ? basename(folder) : stringAt(wineVersion, "name"), folder };
}

export function protonMapping(appName: string, tools: () => readonly CompatTool[]): Mapping {
  return {
    fields: [[appName, "wineVersion"]],
    valueIn: (data) => buildOf(at(data, appName, "wineVersion")).name,
    valuesFor(name) {
      if (!name) return [undefined];
      const tool = tools().find((each) => each.name === name);
      if (!tool?.folder) throw new Error(`Heroic has no ${name} installed`);
      const inBuild = (path: string): string => join(tool.folder ?? "", path);
      if (tool.family !== "wine") return [{ bin: inBuild("proton"), name, type: "proton" }];
      return [{ bin: inBuild("bin/wine"), name, type: "wine", wineserver: inBuild("bin/wineserver") }];
    },
  };
}

/** Heroic lists each wrapper as a program with its arguments. */
function wrapperEntries(words: readonly string[], old: readonly unknown[]): { exe: string; args: string }[] {
  const isProgram = (word: string): boolean => WRAPPERS.has(word) || old.some((entry) => at(entry, "exe") === word);
  const starts = words.flatMap((word, index) => (index === 0 || isProgram(word) ? [index] : []));
  return starts.map((start, index) => ({
    exe: words[start] ?? "",
    args: joinField(words.slice(start + 1, starts[index + 1])),
  }));
}

/** A key that the game's file lacks comes from `defaults`. */
export function optionsMapping(appName: string, defaults: unknown, home: string): Mapping {
  const effective = (data: unknown, key: string): unknown => at(data, appName, key) ?? at(defaults, key);
  const unquoted = (entry: unknown): string => stringAt(entry, "value").replace(/^"(.*)"$/s, "$1");
  const read = (data: unknown): LaunchFields => ({
    env: new Map(
      listAt(effective(data, VARIABLES))
        .map((entry) => [stringAt(entry, "key"), unquoted(entry)] as const)
        .filter(([name]) => isVariableName(name)),
    ),
    wrappers: listAt(effective(data, "wrapperOptions")).flatMap((entry) => [
      stringAt(entry, "exe"),
      ...splitField(stringAt(entry, "args")),
    ]),
    args: splitField(stringAt(effective(data, "launcherArgs"))),
  });
  return launchOptionsMapping(
    home,
    [
      [appName, VARIABLES],
      [appName, "wrapperOptions"],
      [appName, "launcherArgs"],
    ],
    read,
    ({ env, wrappers, args }, data) => {
      const kept = listAt(effective(data, VARIABLES)).filter(
        (entry) => !isVariableName(stringAt(entry, "key")) || env.get(stringAt(entry, "key")) === unquoted(entry),
      );
      const added = [...env].filter(([name]) => !kept.some((entry) => at(entry, "key") === name));
      const variables = [...kept, ...added.map(([key, value]) => ({ key, value }))];
      return [variables, wrapperEntries(wrappers, listAt(effective(data, "wrapperOptions"))), joinField(args)];
    },
  );
}
