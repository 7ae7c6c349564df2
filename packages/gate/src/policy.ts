import { basename } from "node:path";
import type { PermissionRule } from "@funfa/plan/config";
import { messageOf } from "@funfa/plan/error";
import type { Claim } from "./claims.ts";
import type { Judgement } from "./gate.ts";
import { allAre, evaluate, liveRules, rulesFor, strictest, unmatched } from "./rules/evaluate.ts";
import { hasWildcard, isCatchAll, literalStart } from "./rules/wildcard.ts";

/** An "always" answer. It only ever turns an ask into an allow. */
interface Grant {
  surface: string;
  pattern: string;
  needsPerson: boolean;
  by: string;
}

export interface Policy {
  /** The defaults, then the player's. */
  rules: readonly PermissionRule[];
  /** Each subagent's, which can only restrict. */
  narrowings: readonly (readonly PermissionRule[])[];
  /** Shared by a run's gates. */
  grants: Grant[];
}

/** A judgement, with the claims that someone would have to answer for. */
export interface Assessment {
  judgement: Judgement;
  asks: Claim[];
}

const UNRESTRICTED: Judgement = { action: "allow", rule: "no rule restricts it", source: "default" };

function byPlayersRules(rules: PermissionRule[], { surface, subject, needsPerson }: Claim): Judgement {
  const judgement = evaluate(rules, subject, unmatched(surface));
  if (surface === "manual" && judgement.action === "ask")
    return { action: "allow", rule: "manual steps are shown, never run", source: "default" };
  if (surface === "external_directory" && judgement.source === "default") {
    const reason = `${subject.text} is outside the game's own folders, and no external_directory rule opens it.`;
    return { ...judgement, reason };
  }
  if (judgement.action !== "allow" || !needsPerson) return judgement;
  if (surface === "install_archive") return { action: "ask", rule: "install_archive needs a person", source: "floor" };
  const named = rules.filter((rule) => rule.surface === surface && rule.source !== "default");
  const byName = evaluate(named, subject, unmatched(surface));
  if (byName.action === "allow") return byName;
  return { action: "ask", rule: `${surface} needs a person, or an allow rule that names it`, source: "default" };
}

/** A catch-all speaks of the surface's own subject, so it cannot veto a path; it still overrides what stands before it. */
function veto(rules: PermissionRule[], { subject }: Claim): Judgement {
  const patterns = liveRules(rules).filter((rule) => !isCatchAll(rule.pattern));
  const judgement = evaluate(patterns, subject, UNRESTRICTED);
  return judgement.action === "deny" ? judgement : UNRESTRICTED;
}

function judgeClaim({ rules, narrowings, grants }: Policy, claim: Claim): Judgement {
  const own = rulesFor(rules, claim.surface);
  const narrower = narrowings.map((layer) => rulesFor(layer, claim.surface));
  if (claim.vetoOnly) return strictest(veto(own, claim), ...narrower.map((layer) => veto(layer, claim)));
  const restrictions = narrower.flatMap((layer) =>
    layer.length ? [evaluate(layer, claim.subject, UNRESTRICTED)] : [],
  );
  const judgement = strictest(byPlayersRules(own, claim), ...restrictions);
  if (judgement.action !== "ask" || claim.subject.always === null) return judgement;
  const covers = (grant: Grant): boolean =>
    grant.surface === claim.surface && (grant.needsPerson || !claim.needsPerson) && claim.subject.is(grant.pattern);
  const grant = grants.find(covers);
  if (!grant) return judgement;
  return { action: "allow", rule: `${grant.surface} ${JSON.stringify(grant.pattern)}: always`, source: grant.by };
}

export const floorDenial = (cause: unknown): Judgement => ({
  action: "deny",
  rule: "floor",
  source: "floor",
  reason: messageOf(cause),
});

/** Whatever goes wrong while the claims are worked out is a refusal. */
export function assess(policy: Policy, makeClaims: () => Claim[]): Assessment {
  try {
    const judged = makeClaims().map((claim) => ({ claim, judgement: judgeClaim(policy, claim) }));
    const [first = UNRESTRICTED, ...others] = judged.map(({ judgement }) => judgement);
    const asks = judged.filter(({ judgement }) => judgement.action === "ask").map(({ claim }) => claim);
    return { judgement: strictest(first, ...others), asks };
  } catch (cause) {
    return { judgement: floorDenial(cause), asks: [] };
  }
}

export const deniesEverything = ({ rules, narrowings }: Policy, surface: string): boolean =>
  [rules, ...narrowings].some((layer) => allAre("deny", rulesFor(layer, surface)));

/**
 * What to save for an "always" answer. A saved rule stands last, so a pattern that could cover something that is denied
 * today shrinks to the one subject that was asked about. Null when even that cannot be written as a pattern.
 */
export function patternToSave(policy: Policy, { surface, subject }: Claim): string | null {
  if (subject.always === null) return null;
  const start = (pattern: string): string =>
    literalStart(pattern.replace(/ \*$/, "").replace(/^[^/]*:\/\//, "")).toLowerCase();
  // A deny on `ls` also covers `/bin/ls`.
  const ours = [subject.always, ...(subject.always.endsWith(" *") ? [basename(subject.always)] : [])].map(start);
  const overlaps = (theirs: string): boolean => ours.some((own) => own.startsWith(theirs) || theirs.startsWith(own));
  const mayOverlap = ({ action, pattern }: PermissionRule): boolean =>
    action === "deny" && (/^[~$]/.test(pattern) || overlaps(start(pattern)));
  if (!liveRules(rulesFor(policy.rules, surface)).some(mayOverlap)) return subject.always;
  return hasWildcard(subject.text) ? null : subject.text;
}
