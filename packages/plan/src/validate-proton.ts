import type { Dossier } from "./dossier.ts";
import type { CompatTool, Game, Setup } from "./game.ts";
import { PROTON_FAMILIES, resolveTool, withoutProcessor } from "./resolve-tool.ts";
import type { Step, StepOf } from "./step.ts";

/** Steam fetches these on demand, so they can be chosen even when its cache does not list them. */
const VALVE_BUILDS = /^proton_(?:experimental|hotfix|(1[01]|[5789])|(6)(3)|(5)(13)|(4)(11|2))$/;
const LINUX_RUNTIME = /^steamlinuxruntime/i;
const LATEST: [number, number] = [Number.MAX_SAFE_INTEGER, 0];

/** Whether the step moves the game between its native and its Windows build, which are different downloads. */
export function switchesBuild(step: Step, game: Game, setup: Setup | null): boolean {
  if (step.kind !== "set_proton" || step.tool === game.forcedProton) return false;
  const toWindows = step.tool !== "" && !LINUX_RUNTIME.test(step.tool);
  return toWindows ? game.build === "native" : game.build === "windows" && setup?.builds.native !== undefined;
}

function toolInstalledBy(step: Step): CompatTool[] {
  const family = PROTON_FAMILIES.find((name) => step.kind === "install_tool" && step.tool === name);
  if (step.kind !== "install_tool" || !family) return [];
  const name = step.version?.replace(/^cachyos-/, "proton-cachyos-") ?? family;
  const [, major, minor] = /(\d{1,4})[.-](\d{1,4})/.exec(step.version ?? "") ?? [];
  const version: [number, number] = major ? [Number(major), Number(minor)] : LATEST;
  return [{ name, displayName: name, family, version, folder: name, runtimeAppId: null }];
}

function valveBuild(name: string): CompatTool | null {
  const found = VALVE_BUILDS.exec(name);
  if (!found) return null;
  const [major, minor = 0] = found.slice(1).filter(Boolean).map(Number);
  const version: CompatTool["version"] = major === undefined ? null : [major, minor];
  return { name, displayName: name, family: "valve", version, folder: null, runtimeAppId: null };
}

const canBeChosen = (tool: CompatTool): boolean => tool.folder !== null || tool.family === "valve";

/** The tool that a `set_proton` will select, once the `earlier` steps of its fix are done. */
export function selectedTool(name: string, earlier: readonly Step[], { game, setup }: Dossier): CompatTool | null {
  const coming = earlier.flatMap(toolInstalledBy);
  const tools = [...(setup?.tools ?? []).filter(canBeChosen), ...coming];
  const inSteam = game.launcher === "steam" || game.launcher === "shortcut";
  return resolveTool(name, tools) ?? resolveTool(withoutProcessor(name), coming) ?? (inSteam ? valveBuild(name) : null);
}

export function checkSetProton({ tool }: StepOf<"set_proton">, earlier: readonly Step[], dossier: Dossier): string[] {
  if (tool === "" || selectedTool(tool, earlier, dossier)) return [];
  const names = dossier.setup?.tools.filter(canBeChosen).map(({ name }) => name) ?? [];
  return [
    `There is no tool called ${tool}. Choose one that is here (${names.join(", ") || "none"}), or put an install_tool ` +
      `step before it in the same fix and name the family (${PROTON_FAMILIES.join(" or ")}).`,
  ];
}

/** A tag becomes part of a URL, where both `..` and `%2e%2e` lead into another repository. */
export const checkInstallTool = ({ version }: StepOf<"install_tool">): string[] =>
  version === undefined || (/^[A-Za-z\d][\w.-]{0,79}$/.test(version) && !version.includes(".."))
    ? []
    : ["version must be a release tag, such as GE-Proton10-25. Leave it out for the latest."];
