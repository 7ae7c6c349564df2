import { readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { entriesOf, findIgnoringCase } from "@funfa/files/paths";
import { isWithin } from "@funfa/plan/places";
import { REGISTRY_FILES, SAVE_FOLDERS } from "@funfa/plan/prefix-layout";
import { GB } from "@funfa/plan/units";
import { statOf } from "../disk/entry.ts";
import { bytesOf, listTree } from "../disk/listing.ts";

/** A program of this size in the prefix is a game, which no runtime's installer touches. */
const LARGEST_PROGRAM = 2 * GB;
const PROGRAM_FOLDER = /^drive_c\/(?!windows$|program files[^/]*$)([^/]+|program files[^/]*\/[^/]+)$/i;

const INSTALLED_BY_VERBS = [
  ...["Common Files", "dotnet", "LAV Filters", "Microsoft XNA", "Microsoft.NET", "MSBuild", "MSXML 4.0"],
  ...["NVIDIA Corporation", "OpenAL", "Reference Assemblies", "Ubisoft", "Windows Media Player"],
];
/** What may appear in a folder that cannot be watched as a whole. */
const MAY_APPEAR: [folder: RegExp, names: readonly string[]][] = [
  [/^$/, [...REGISTRY_FILES, "winetricks.log", ".update-timestamp"]],
  [/^drive_c$/, ["Program Files", "Program Files (x86)", "ProgramData", "windows"]],
  [/^drive_c\/program files[^/]*$/i, INSTALLED_BY_VERBS],
];
/** Among the saves, but only ever installers'. */
const PACKAGE_CACHE = "drive_c/ProgramData/Package Cache";

/**
 * All of a prefix but its saves and the games in it. The player may start the game, or Steam fetch a cloud save, while
 * winetricks runs, and undo must not take that for winetricks' work.
 */
export function watchedPaths(prefix: string, gameFolder: string | null): string[] {
  const found = (path: string): string[] =>
    [findIgnoringCase(prefix, path) ?? []].flat().map((own) => join(prefix, own));
  const isGame = (path: string): boolean =>
    PROGRAM_FOLDER.test(relative(prefix, path)) && bytesOf(listTree(path)) > LARGEST_PROGRAM;
  const within = (folder: string): string[] => entriesOf(folder).map(({ name }) => join(folder, name));
  const left = [...SAVE_FOLDERS.flatMap(found), ...(gameFolder && isWithin(gameFolder, prefix) ? [gameFolder] : [])];
  const programs = within(join(prefix, "drive_c")).flatMap((path) =>
    left.includes(path) ? [] : [path, ...within(path)],
  );
  left.push(...programs.filter(isGame));

  const expand = (path: string): string[] => {
    if (path !== prefix && left.includes(path)) return [];
    if (!left.some((other) => isWithin(other, path)) || !statOf(path)?.isDirectory()) return [path];
    const expected = MAY_APPEAR.find(([folder]) => folder.test(relative(prefix, path)))?.[1] ?? [];
    const names = new Set([...readdirSync(path), ...expected.map((name) => findIgnoringCase(path, name) ?? name)]);
    return [...names].flatMap((name) => expand(join(path, name)));
  };
  const hasProgramData = found("drive_c/ProgramData").length > 0;
  return [...expand(prefix), ...(hasProgramData ? [found(PACKAGE_CACHE)[0] ?? join(prefix, PACKAGE_CACHE)] : [])];
}
