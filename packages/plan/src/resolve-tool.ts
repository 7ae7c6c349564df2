import type { CompatTool } from "./game.ts";

export type Version = readonly [major: number, minor: number];

export const compareVersions = (a: Version, b: Version): number => a[0] - b[0] || a[1] - b[1];

/** The families that `install_tool` installs and `set_proton` takes by name. */
export const PROTON_FAMILIES = ["GE-Proton", "proton-cachyos"] as const;

const newestFirst = (a: CompatTool, b: CompatTool): number =>
  compareVersions(b.version ?? [0, 0], a.version ?? [0, 0]) || b.name.localeCompare(a.name, "en", { numeric: true });

/** Newer builds add the processor to their release's name, as in GE-Proton11-7-x86_64. */
export const withoutProcessor = (name: string): string => name.replace(/-(x86_64(_v\d)?|aarch64|arm64)$/i, "");

/** The tool that `set_proton` means: a family's newest installed build, or the tool of that internal or release name. */
export function resolveTool(nameOrFamily: string, tools: readonly CompatTool[]): CompatTool | null {
  const wanted = nameOrFamily.toLowerCase();
  const family = PROTON_FAMILIES.find((name) => name.toLowerCase() === wanted);
  return (
    tools.filter((tool) => tool.family === family && tool.folder !== null).sort(newestFirst)[0] ??
    tools.find((tool) => tool.name === nameOrFamily) ??
    tools.find((tool) => tool.name.toLowerCase() === wanted) ??
    tools.find((tool) => tool.folder !== null && withoutProcessor(tool.name).toLowerCase() === wanted) ??
    null
  );
}
