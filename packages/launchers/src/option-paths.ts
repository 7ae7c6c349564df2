import { resolve } from "node:path";
import { parseLaunchOptions } from "@funfa/plan/launch-options/parse";
import { expandHome } from "@funfa/plan/places";

/** The folder that launch options give a variable such as PROTON_LOG_DIR, as the game will see it. */
export function folderSetIn(
  options: string,
  name: string,
  home: string,
  startFolder: string | null = null,
): string | null {
  if (!options.includes(name)) return null;
  const { variables, lead } = parseLaunchOptions(options);
  const exported = lead.findLast((word) => word.raw.startsWith(`${name}=`))?.value.slice(name.length + 1);
  const value = variables.findLast((variable) => variable.name === name)?.value ?? exported;
  const path = expandHome(value?.replace(/^\$\{HOME\}/, "~") ?? "", home);
  if (!path || path.includes("$")) return null;
  return path.startsWith("/") ? resolve(path) : startFolder && resolve(startFolder, path);
}
