import type { Dossier, ProblemKind } from "@funfa/plan/dossier";
import type { Log, Prefix } from "@funfa/plan/evidence";
import type { CompatTool, Packaging } from "@funfa/plan/game";
import { lintContext, repairOptions } from "@funfa/plan/launch-options/lint";
import { variableValue } from "@funfa/plan/launch-options/parse";
import type { Machine } from "@funfa/plan/machine";
import { DAY_MS } from "@funfa/plan/units";
import { selectedTool } from "@funfa/plan/validate-proton";
import { lastChange } from "./history.ts";
import { plainWords } from "./problem.ts";
import { linesWith } from "./rule.ts";
import { lacking, saying } from "./wording.ts";

/** The game could not set up its graphics. The line does not say why, but the machine may. */
export const NO_GRAPHICS = lacking(
  "(?:initiali[sz]e|create) (?:an? |the )?(?:dxvk|dxgi factory|direct ?(?:3d|x)|graphics device|(?:d3d\\d{0,2}|vulkan) (?:\\d{1,2} )?device)|InitializeEngineGraphics",
  "d3ddriverquery|video",
);

/** An exception that nothing caught, or a program that could not start. Handled exceptions fill most of a log. */
export const CRASH_SIGNS = [
  "wine: Unhandled ",
  "Unhandled exception: ",
  "Unhandled exception code ",
  "Unhandled exception. System.",
  "wine: failed to initialize",
  "terminate called after throwing",
  '/proton", line ',
  saying("Unhandled (?:page fault|stack overflow|illegal instruction)|(?<![\\w-])fatal error[:!]"),
  /^(?!.*(?:C:\\+windows|crash|report|unins|setup|helper|redist|driverquery|xalia)).*(?:wine: cannot find|(?:Importing|Initializing) dlls for|Main exe initialization for) /i,
  NO_GRAPHICS,
];

/** Marks the player's report among a finding's evidence. A later run reads it back, to know what a fix was for. */
export const SAID = "You said: ";

/** The computer, as the launcher sees it. */
export interface Host {
  machine: Machine;
  packaging: Packaging;
}

/** A Dossier, with the answers that many rules ask for. */
export interface Facts extends Dossier, Host {
  /** The logs written since funfa last changed the game. */
  freshLogs: Log[];
  /** Their kept and last lines, then the player's own words, which may quote an error message. */
  lines: string[];
  /** The player's words, as `plainWords` gives them. */
  words: string;
  /** The player's report as evidence; empty without one. */
  report: string[];
  crashes: string[];
  /** The game does not start, or crashes, by the player's word or by its log. */
  failing: boolean;
  reported(...kinds: ProblemKind[]): boolean;
  /** The launch options with their faults repaired: what every fix builds on. */
  options: string;
  /** A variable as the game gets it, from its launch options or else from the session. */
  variable(name: string): string | null;
  tool: CompatTool | null;
  prefix: Prefix | null;
  is32Bit: boolean;
  /** The DLLs that the game's programs import. */
  imports: string[];
}

export function factsFrom(dossier: Dossier): Facts {
  const { game, setup, machine, folder } = dossier;
  const problem = dossier.problem?.kinds.length ? dossier.problem : null;
  const since = lastChange(dossier)?.appliedAt ?? Number.NEGATIVE_INFINITY;
  // Proton replaces its log only while logging is on, so one can lie there for years.
  const isLeftOver = (log: Log): boolean => log.kind === "proton" && log.modified < (game.lastPlayed ?? 0) - DAY_MS;
  const freshLogs = dossier.logs.filter((log) => log.modified >= since && !isLeftOver(log));
  const logged = [...new Set(freshLogs.flatMap((log) => [...log.lines.map(({ text }) => text), ...log.tail]))];
  const crashes = linesWith(logged, CRASH_SIGNS);
  const reported = (...kinds: ProblemKind[]): boolean => kinds.some((kind) => problem?.kinds.includes(kind));
  const options = repairOptions(game.launchOptions, lintContext(dossier));
  return {
    ...dossier,
    problem,
    packaging: setup?.packaging ?? "native",
    freshLogs,
    lines: problem ? [...logged, problem.text] : logged,
    words: plainWords(problem?.text ?? ""),
    report: problem ? [SAID + problem.text] : [],
    crashes,
    failing: reported("start", "crash") || crashes.length > 0,
    reported,
    options,
    variable: (name) =>
      variableValue(options, name) ?? machine.environment.find((variable) => variable.name === name)?.value ?? null,
    tool: game.proton ? selectedTool(game.proton, [], dossier) : null,
    prefix: game.prefix ? (dossier.prefixes[0] ?? null) : null,
    is32Bit: folder?.programs[0]?.bits === 32,
    imports: folder?.programs.flatMap((program) => program.imports) ?? [],
  };
}

/** Proton's switches are on at any value but 0. */
export const isOn = (facts: Facts, name: string): boolean => !["", "0"].includes(facts.variable(name) ?? "");

/** What shows that the game fails. */
export const failure = (facts: Facts): string[] => [...facts.report, ...facts.crashes.slice(0, 1)];

/** Plain Wine, which Heroic and Lutris can use, ignores PROTON_LOG. */
export const onPlainWine = ({ tool }: Facts): boolean => tool?.family === "wine";

/** Under plain Wine, a log that the player saved is the best there can be. */
export const hasProtonLog = (facts: Facts): boolean =>
  facts.freshLogs.some(
    ({ kind }) => kind === "proton" || kind === "launcher" || (kind === "given" && onPlainWine(facts)),
  );

export const isHandheld = ({ device }: Machine): boolean => device.kind === "steam-deck" || device.kind === "handheld";

export const usesSteam = ({ game }: Facts): boolean => game.launcher === "steam" || game.launcher === "shortcut";

/** Libraries of 2015 or later. A game that shows none of them may be old. */
export const looksModern = (facts: Facts): boolean =>
  !facts.is32Bit &&
  [...facts.imports, ...(facts.folder?.dlls ?? [])].some((dll) =>
    /^(?:d3d12|vcruntime140|msvcp140|api-ms-win-crt|nvngx|unityplayer|eossdk)/.test(dll),
  );

export const fileName = (path: string): string =>
  path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
