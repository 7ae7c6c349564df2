import type { CompatTool } from "@funfa/plan/game";
import { setVariable } from "@funfa/plan/launch-options/edit";
import { compareVersions, resolveTool, type Version } from "@funfa/plan/resolve-tool";
import type { Step } from "@funfa/plan/step";
import { selectedTool } from "@funfa/plan/validate-proton";
import { isProvided } from "@funfa/plan/verbs";
import { type Facts, type Host, hasProtonLog, onPlainWine, usesSteam } from "../facts.ts";
import { type Call, readProtonfix, variableOf } from "../protonfix-text.ts";
import type { Fix } from "../rule.ts";

// A builder gives null for what has been done already, so that rules need not ask.

/** A command or value to paste. The terminal leaves lines with this indent unwrapped. */
export const paste = (line: string): string => `    ${line}`;

export const manual = (title: string, why: string, ...lines: string[]): Step => ({
  kind: "manual",
  title,
  why,
  instructions: lines.join("\n"),
});

export function changeOptions(facts: Facts, options: string, title: string, why: string): Step | null {
  const from = facts.game.launchOptions;
  return options === facts.options || options === from
    ? null
    : { kind: "set_launch_options", options, from, title, why };
}

/** A guess at a failure turns logging on too, so that the launch is not wasted when the guess is wrong. */
export function guessOptions(facts: Facts, options: string, title: string, why: string): Step | null {
  const logs = facts.failing && !hasProtonLog(facts) && facts.game.build !== "native" && !onPlainWine(facts);
  if (!logs || options === facts.options) return changeOptions(facts, options, title, why);
  const more = "If the game still fails, run funfa again: it will have a log to read.";
  return changeOptions(
    facts,
    setVariable(options, "PROTON_LOG", "1"),
    `${title}, and turn logging on`,
    `${why} ${more}`,
  );
}

/** What the game's Proton does at every launch through protonfixes. */
const automatic = ({ protonfix }: Facts): Call[] => (protonfix?.active ? readProtonfix(protonfix.python).calls : []);

export const withVariables = (options: string, variables: Record<string, string>): string =>
  Object.entries(variables).reduce((text, [name, value]) => setVariable(text, name, value), options);

export function setVariables(facts: Facts, variables: Record<string, string>, title: string, why: string): Step | null {
  const given = new Map(automatic(facts).flatMap((call) => [variableOf(call)].filter((pair) => pair !== null)));
  const missing = Object.entries(variables).filter(
    ([name, value]) => (facts.variable(name) ?? given.get(name)) !== value,
  );
  return changeOptions(facts, withVariables(facts.options, Object.fromEntries(missing)), title, why);
}

export function installVerbs(facts: Facts, wanted: readonly string[], what: string): Step | null {
  const tricks = automatic(facts).flatMap(({ name, args }) => (name === "protontricks" ? args : []));
  const present = [...(facts.prefix?.verbs ?? []), ...tricks];
  const verbs = [...new Set(wanted)].filter((verb) => !isProvided(verb, present));
  const why = "The game needs it, and it goes into this game's private Windows folder only.";
  return verbs.length > 0 ? { kind: "winetricks", verbs, title: `Install ${what}`, why } : null;
}

export const RESET_PREFIX: Fix = [
  {
    kind: "reset_prefix",
    title: "Give the game a fresh Windows folder",
    why: "Proton builds a sound one at the next launch. Your saves are carried over, and the old one is kept.",
  },
];

export function useTool(facts: Facts, tool: CompatTool | null | undefined, why: string): Step | null {
  if (!tool || (tool.name === facts.tool?.name && facts.game.build !== "native")) return null;
  if (tool.folder === null && tool.family !== "valve") return null;
  return {
    kind: "set_proton",
    tool: tool.name,
    title: `Run it with ${tool.displayName.replace(/^proton_(.)/, (_, first: string) => `Proton ${first.toUpperCase()}`)}`,
    why,
  };
}

/** GE-Proton of at least this version, downloaded only when none is installed. */
export function useGeProton(facts: Facts, why: string, least: Version = [0, 0]): Step[] {
  const isEnough = (tool: CompatTool | null): boolean =>
    tool?.family === "GE-Proton" && tool.folder !== null && compareVersions(tool.version ?? least, least) >= 0;
  if (isEnough(facts.tool) && facts.game.build !== "native") return [];
  const choose: Step = { kind: "set_proton", tool: "GE-Proton", title: "Run it with GE-Proton", why };
  if (isEnough(resolveTool("GE-Proton", facts.setup?.tools ?? []))) return [choose];
  const what = "It is a community edition of Proton, the layer that runs Windows games.";
  return [{ kind: "install_tool", tool: "GE-Proton", title: "Install GE-Proton", why: what }, choose];
}

/** Valve's numbered builds, newest first. Steam fetches one that is not on disk. */
const valveBuilds = ({ setup }: Facts): CompatTool[] =>
  (setup?.tools ?? [])
    .filter((tool) => tool.family === "valve" && tool.version)
    .sort((a, b) => compareVersions(b.version ?? [0, 0], a.version ?? [0, 0]));

export const valveBuild = (facts: Facts, major: number): CompatTool | null =>
  valveBuilds(facts).find((tool) => tool.version?.[0] === major) ?? selectedTool(`proton_${major}`, [], facts);

export const experimental = (facts: Facts): CompatTool | null => selectedTool("proton_experimental", [], facts);

/** The newest numbered Proton that is on disk, which needs no download. */
export const currentProton = (facts: Facts): CompatTool | null =>
  valveBuilds(facts).find((tool) => tool.folder) ?? experimental(facts) ?? valveBuilds(facts)[0] ?? null;

/** Moves a game that is two or more versions behind to the current Proton. */
export function leaveOldProton(facts: Facts, why: string): Step | null {
  const [major, current] = [facts.tool?.version?.[0], currentProton(facts)];
  return major !== undefined && major + 2 <= (current?.version?.[0] ?? 0) ? useTool(facts, current, why) : null;
}

export const firstCores = (count: number): string => `${count}:${Array.from({ length: count }, (_, core) => core)}`;

/** The command that hands Steam one of its own links. */
export const steamLink = ({ packaging }: Host, action: "install" | "validate", appId: string): string =>
  paste(`${packaging === "flatpak" ? "flatpak run com.valvesoftware.Steam" : "steam"} steam://${action}/${appId}`);

export function verifyGame(facts: Facts): Step {
  const where =
    facts.game.launcher === "steam"
      ? "In Steam, open the game's Properties, then Installed Files, and choose Verify integrity of game files."
      : usesSteam(facts)
        ? "Install the game again, and check that Target in its Properties in Steam names its program."
        : "Open the game's page in its launcher, and choose to verify and repair it, or install it again.";
  return manual("Have the game's files checked", "That fetches what is missing or damaged.", where);
}

/** `value` is Wine's name for it, such as winxp. */
export function useWindows({ prefix }: Facts, value: string, why: string): Step | null {
  if (prefix?.windowsVersion === value) return null;
  const title = `Tell the game that it runs on Windows ${value === "vista" ? "Vista" : value.slice(3).toUpperCase()}`;
  return { kind: "set_registry", key: "HKCU\\Software\\Wine", name: "Version", value, title, why };
}
