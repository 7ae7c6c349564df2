import { foldCase } from "./fold-case.ts";

// Files that are no programs by their first bytes, and that a launcher, an engine or an overlay runs all the same.

const CODE_CARRIERS = [
  // Pages, bundles and scenes of Electron, NW.js, LÖVE, Godot, Ren'Py and Python, and winetricks' recipes.
  /\.(?:x?html?|asar|nw|love|pck|tscn|tres|gdextension|gdnlib|rpa|rpyb|rpymc?|pth|pyo|pyz|egg|verb)$/,
  /\/(?:python\d*|(?:base_)?library|(?:mods|plugins)\/[^/]+)\.zip$/,
  // What Heroic's GOG and Amazon back ends, Paradox's launcher, Node, .NET and Java are told to start.
  /\/(?:goggame-\d+\.(?:info|script)|(?:fuel|launcher-settings|package)\.json)$/,
  /\.(?:deps\.json|vmoptions|l4j\.ini)$/,
];

const plainName = (path: string): string => foldCase(path).replace(/(?<![. ])[. ]+$/, "");

export const carriesCode = (path: string): boolean => CODE_CARRIERS.some((name) => name.test(plainName(path)));

/** Settings files that fixes do change, each with the settings that start a program, load one or overwrite a file. */
const ACTIVE_SETTINGS: [name: RegExp, setting: RegExp][] = [
  [/\/mangohud(?:\/[^/]+)?\.conf$/, /^[ \t\v\f]*(?:exec|control|output_f\w+|\w*upload\w*)\b.*/gim],
  [
    /\/doorstop_config\.ini$/,
    /^[ \t]*(?:debug_?enabled[ \t]*=(?![ \t]*false).*|\w*(?:assembly|path|override|dir)[ \t]*=(?:[ \t"']*[\\/].*|.*(?:[:%]|\.\.).*))/gim,
  ],
  [/\/\.?alsoft\.(?:ini|conf)$/, /^[ \t]*(?:\w+\/)?file\b.*/gim],
  [/\.(?:exe|dll)\.config$/, /(?:codeBase|appDomainManager|dllmap|initializeData|linkedConfiguration|!ENTITY)[^>]*/gi],
  [/\.runtimeconfig\.json$/, /(?:STARTUP_HOOKS|additionalProbingPaths|\\u)[^}]*/gi],
  [
    /\/(?:override\.cfg|project\.godot)$/,
    /(?:autoload|main_scene|main_loop|(?:res|user|uid):|\b(?:Object|Resource)\b).*/g,
  ],
];

/** A setting of that kind which a file would gain. `texts` gives the file before and after, and is seldom needed. */
export function addedActiveSetting(path: string, texts: () => [before: string, after: string]): string | null {
  const setting = ACTIVE_SETTINGS.find(([name]) => name.test(plainName(path)))?.[1];
  if (!setting) return null;
  // Without its zeros and marks, UTF-16 reads as any other text does.
  const [before = [], after = []] = texts().map((text) =>
    Array.from(text.replace(/[^\t\n -~]/g, (odd) => (odd === "\r" ? "\n" : "")).matchAll(setting), ([found]) =>
      found.trim(),
    ),
  );
  const had = new Set(before);
  return after.find((found) => !had.has(found)) ?? null;
}

/** The names of the files that a shell script reads as code, with `.` or `source`. */
export const sourcedBy = (script: string): string[] =>
  Array.from(
    script.matchAll(/(?:^|[;&|{]|\b(?:then|else|do)[ \t])[ \t]{0,80}(?:\.|source)[ \t]([^\n;&|#]{1,300})/gm),
    ([, operand = ""]) =>
      operand
        .replace(/["']/g, "")
        .replace(/\s\d?>.*/, "")
        .trim()
        .split("/")
        .at(-1) ?? "",
  );
