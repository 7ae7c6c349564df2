import { dirname } from "node:path";
import type { Step } from "@funfa/plan/step";
import { type StepFact, showArgv } from "@funfa/plan/step-facts";
import { checkCommand } from "@funfa/plan/validate-files";
import { checkDownload } from "./floor/downloads.ts";
import type { Landing, PathFloor } from "./floor/paths.ts";
import { refusal, refuseFor } from "./floor/refusal.ts";
import { checkUrl } from "./floor/url.ts";
import type { Request, StepRequest } from "./gate.ts";
import { argvSubjects, LONGEST_LINE, shellSubjects } from "./rules/shell.ts";
import { mcpSubject, pathSubject, type Subject, textSubject, urlSubject } from "./rules/subject.ts";
import { hasWildcard } from "./rules/wildcard.ts";

/** One question for the rules. A request or a step makes several, and each must pass. */
export interface Claim {
  surface: string;
  subject: Subject;
  needsPerson?: boolean;
  /** A path on a surface whose subject is something else: a rule can close it by pattern, and need not open it. */
  vetoOnly?: boolean;
  /** What a person who is asked would not otherwise see. */
  fact?: StepFact;
}

/** What the floor needs to know. The functions here throw when it refuses. */
export interface Ground {
  home: string;
  downloads: readonly string[];
  paths(): PathFloor;
}

const ALWAYS_NEEDS_PERSON = new Set([
  "winetricks",
  "reset_prefix",
  "install_archive",
  "copy_saves",
  "restart_steam",
  "prune",
]);

/** A path that `edit` closes by pattern is closed to every step, or a command could simply go round the rule. */
export function landingClaims(surface: string, landing: Landing, home: string, vetoOnly = false): Claim[] {
  const subject = pathSubject(landing, home);
  const folder = dirname(landing.real);
  const outside: Claim = {
    surface: "external_directory",
    subject: { ...subject, always: hasWildcard(folder) ? null : `${folder}/*` },
    fact: { label: "Outside the game", value: landing.real, exact: true },
  };
  if (surface === outside.surface) return [outside];
  return [
    { surface, subject, vetoOnly },
    ...(surface === "edit" ? [] : [{ surface: "edit", subject, vetoOnly: true }]),
    ...(landing.external ? [outside] : []),
  ];
}

function checkLength(text: string): void {
  if (text.length > LONGEST_LINE) throw refusal(`The rules judge at most ${LONGEST_LINE} characters at a time.`);
}

function claimsOf(surface: string, text: string, ground: Ground): Claim[] {
  const about = (...subjects: Subject[]): Claim[] => subjects.map((subject) => ({ surface, subject }));
  checkLength(text);
  switch (surface) {
    case "edit":
    case "set_ini":
    case "set_executable":
    case "external_directory":
      return landingClaims(surface, ground.paths().land(text), ground.home);
    case "apply_command":
      refuseFor(checkCommand({ kind: surface, title: text, argv: [text], writes: [] }));
      return about(...shellSubjects(text, ground.home));
    case "bash":
      return about(...shellSubjects(text, ground.home));
    case "webfetch":
      return about(urlSubject(checkUrl(text)));
    case "download": {
      const url = checkDownload(text, null, ground.downloads);
      return about({ ...urlSubject(url), always: hasWildcard(url.href) ? null : url.href });
    }
    case "mcp":
      return about(mcpSubject(text, ground.home));
    case "websearch":
      return about({ ...textSubject(text, ground.home), always: "*" });
    case "install_archive":
      return about({ ...textSubject(text, ground.home), always: null });
    default:
      return about(textSubject(text, ground.home));
  }
}

const forPerson = (claims: Claim[], needed: boolean | undefined): Claim[] =>
  claims.map((claim) => ({ ...claim, needsPerson: needed || ALWAYS_NEEDS_PERSON.has(claim.surface) }));

export const requestClaims = ({ surface, subject, needsPerson }: Request, ground: Ground): Claim[] =>
  forPerson(claimsOf(surface, subject, ground), needsPerson);

/** A step's main subjects, in words. */
export function subjectsOf(step: Step): string[] {
  switch (step.kind) {
    case "install_tool":
    case "set_proton":
      return [step.tool];
    case "set_launch_options":
      return [step.options];
    case "winetricks":
      return step.verbs;
    case "edit":
    case "set_ini":
      return [step.path];
    case "download":
      return [step.url];
    case "apply_command":
      return [showArgv(step.argv)];
    case "set_registry":
      return [`${step.key}\\${step.name}`];
    case "set_steam_input":
      return [step.mode];
    case "set_executable":
      return [step.to];
    case "copy_saves":
      return [step.from, step.to];
    case "manual":
      return [step.instructions];
    case "reset_prefix":
    case "delete_log":
    case "install_archive":
      return [""];
  }
}

const BUILD_SWITCH: StepFact = {
  label: "Careful",
  value: "this switches between the game's Linux and Windows versions, which keep their saves in different places",
};

export function stepClaims({ step, switchesBuild }: StepRequest, ground: Ground): Claim[] {
  const written = step.kind === "apply_command" ? step.writes : step.kind === "download" ? [step.path] : [];
  const paths = written.flatMap((path) => landingClaims(step.kind, ground.paths().land(path), ground.home, true));
  if (step.kind === "apply_command") {
    checkLength(step.argv.join(" "));
    refuseFor(checkCommand(step));
    return [...argvSubjects(step.argv, ground.home).map((subject) => ({ surface: step.kind, subject })), ...paths];
  }
  const main = subjectsOf(step).flatMap((text) => claimsOf(step.kind, text, ground));
  if (main.length === 0) throw refusal(`This ${step.kind} step names nothing to do.`);
  const claims = switchesBuild ? main.map((claim) => ({ ...claim, fact: BUILD_SWITCH })) : main;
  return [...forPerson(claims, switchesBuild), ...paths];
}
