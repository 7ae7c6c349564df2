import type { Action, PermissionRule } from "@funfa/plan/config";
import { KNOWN_SITES } from "@funfa/plan/known-sites";
import type { Judgement } from "../gate.ts";
import type { Subject } from "./subject.ts";
import { isCatchAll, matchesWildcard } from "./wildcard.ts";

export const DEFAULT_RULES: PermissionRule[] = [
  ...["bash", "websearch", "skill", "task"].map((surface) => ({ surface, pattern: "*" })),
  ...KNOWN_SITES.map((pattern) => ({ surface: "webfetch", pattern })),
].map((rule) => ({ ...rule, action: "allow", source: "default" }));

const STRICTNESS: Action[] = ["allow", "ask", "deny"];

/** The first of the strictest. */
export const strictest = (first: Judgement, ...others: Judgement[]): Judgement =>
  others.reduce(
    (held, next) => (STRICTNESS.indexOf(next.action) > STRICTNESS.indexOf(held.action) ? next : held),
    first,
  );

const judgementOf = ({ surface, pattern, action, source, reason }: PermissionRule): Judgement => ({
  action,
  rule: `${surface} ${JSON.stringify(pattern)}: ${action}`,
  source,
  ...(reason === undefined ? {} : { reason }),
});

export const unmatched = (surface: string): Judgement =>
  surface === "external_directory"
    ? judgementOf({ surface, pattern: "*", action: "deny", source: "default" })
    : { action: "ask", rule: "no rule matches", source: "default" };

/** A `"*": "deny"` is not meant to take away the way back, or instructions that are only ever shown. */
const ONLY_DENIED_BY_NAME = new Set(["undo", "manual"]);

/** The rules that speak about a surface, in order. */
export const rulesFor = (rules: readonly PermissionRule[], surface: string): PermissionRule[] =>
  rules.filter((rule) => {
    if (rule.surface === surface) return true;
    if (!matchesWildcard(rule.surface, surface)) return false;
    return rule.action === "deny" ? !ONLY_DENIED_BY_NAME.has(surface) : surface !== "external_directory";
  });

/** Of one surface's rules, those that can still decide: the last catch-all and what follows it. */
export const liveRules = (rules: readonly PermissionRule[]): PermissionRule[] =>
  rules.slice(
    Math.max(
      0,
      rules.findLastIndex((rule) => isCatchAll(rule.pattern)),
    ),
  );

export function allAre(action: Action, rules: readonly PermissionRule[]): boolean {
  const live = liveRules(rules);
  return isCatchAll(live[0]?.pattern ?? "") && live.every((rule) => rule.action === action);
}

/**
 * Judges one subject by one surface's rules: the last match wins. A restricting rule that merely resembles the subject
 * can make the answer stricter, never looser.
 */
export function evaluate(rules: readonly PermissionRule[], subject: Subject, fallback: Judgement): Judgement {
  const at = rules.findLastIndex((rule) => subject.is(rule.pattern));
  const resembling = rules.slice(at + 1).filter((rule) => rule.action !== "allow" && subject.resembles(rule.pattern));
  const last = rules[at];
  const judgement = strictest(last ? judgementOf(last) : fallback, ...resembling.map(judgementOf));
  if (judgement.action !== "allow" || !subject.doubt) return judgement;
  if (subject.doubt === "hidden" && (rules.length === 0 || allAre("allow", rules))) return judgement;
  const reason = subject.doubt === "hidden" ? "It runs other commands." : "It is not valid shell.";
  return { ...judgement, action: "ask", reason };
}
