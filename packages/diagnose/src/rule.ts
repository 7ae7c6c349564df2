import type { Dossier } from "@funfa/plan/dossier";
import type { LogPlace } from "@funfa/plan/game";
import type { Machine } from "@funfa/plan/machine";
import type { Step } from "@funfa/plan/step";
import type { Facts, Host } from "./facts.ts";

/**
 * `high`: the evidence names this cause. `medium`: it fits the trouble. `low`: a guess that is worth one try.
 * `hint`: worth knowing, and no reason to change anything.
 */
export type Certainty = "high" | "medium" | "low" | "hint";

/** Steps that belong together. A null step has been done already; a null fix does not apply here. */
export type Fix = (Step | null)[] | null;

export interface Diagnosis {
  certainty: Certainty;
  /** For a player who has never heard of a prefix. */
  message: string;
  evidence: string[];
  /** Alternatives, the likeliest first. */
  fixes?: Fix[];
  /** Nothing on this computer helps, or nothing else can be judged: the plan holds this diagnosis alone. */
  ends?: "blocked" | "unknown";
  sources?: string[];
}

/** A situation, told as changes to a healthy Windows game on an AMD desktop, and the draft that it must give. */
interface Example {
  log?: string[];
  logKind?: LogPlace["kind"];
  problem?: string;
  options?: string;
  bits?: 32;
  hardware?: "nvidia" | "intel" | "hybrid-nvidia" | "hybrid-amd" | "deck";
  os?: Machine["os"]["family"];
  arrange?(dossier: Dossier & { [Part in "setup" | "folder"]: NonNullable<Dossier[Part]> }): void;
  /** Matches the first fix, written a step a line as its kind and its values. Null: the plan has no step. */
  fix: RegExp | null;
  /** The rule must not speak at all. */
  silent?: true;
}

/**
 * A case-sensitive literal is looked for in the whole log, and a short one slows the scanner down. A pattern costs the
 * scanner nothing: it sees only the log's last lines, those kept for a literal, and the player's words.
 */
export type Sign = string | RegExp;

export interface Rule<Group extends string = string> {
  /** The id of its finding. */
  id: string;
  /** Named groups of signs. */
  signs?: Record<Group, Sign[]>;
  /** The build that it is about; both when absent. */
  build?: "windows" | "native";
  /** Rules whose signs this cause also produces. They are dropped when it is found with high certainty. */
  explains?: string[];
  /** It needs no log, folder or prefix, so `doctor` asks it about every game. */
  cheap?: true;
  /** It has something to say about a game that is not installed. */
  uninstalled?: true;
  /** It speaks only when no other rule finds a problem. */
  whenAllIsWell?: true;
  /** `seen` holds, for each group of signs, the lines that show one. */
  check(facts: Facts, seen: Record<Group, string[]>): Diagnosis | Diagnosis[] | null;
  /** What `doctor` says of the machine, with no game in mind. */
  survey?(host: Host): Diagnosis[];
  examples: Example[];
}

/** Ties the names in `seen` to those in `signs`. */
export const rule = <Group extends string = never>(definition: Rule<Group>): Rule => definition;

export const linesWith = (lines: readonly string[], signs: readonly Sign[]): string[] =>
  lines.filter((line) => signs.some((sign) => (typeof sign === "string" ? line.includes(sign) : sign.test(line))));

export function consult(rule: Rule, facts: Facts): Diagnosis[] {
  if (rule.build && (rule.build === "native") !== (facts.game.build === "native")) return [];
  const groups = Object.entries(rule.signs ?? {}).map(([name, signs]) => [name, linesWith(facts.lines, signs)]);
  return [rule.check(facts, Object.fromEntries(groups)) ?? []].flat();
}
