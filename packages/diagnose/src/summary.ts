import type { ValveRating } from "@funfa/plan/community";
import type { Finding, Plan } from "@funfa/plan/plan";
import { counted, formatBytes } from "@funfa/plan/units";
import { type Cause, isProblem } from "./causes.ts";
import type { Facts } from "./facts.ts";
import { untestedFix } from "./follow-up.ts";
import { nameOf } from "./history.ts";
import type { RankedFix } from "./ranking.ts";

type Conclusion = Pick<Plan, "verdict" | "summary">;

const sentences = (...parts: (string | false | null | undefined)[]): string => parts.filter(Boolean).join(" ");

/** The store's ratings are newer than those in Steam's cache. */
const valveRatings = ({ community, setup }: Facts): ValveRating[] =>
  [community.ratings, setup?.ratings ?? []]
    .map((ratings) => ratings.filter(({ rating }) => rating !== "unknown"))
    .find((ratings) => ratings.length > 0) ?? [];

function ratingsOf(facts: Facts): string {
  const { protonDb, antiCheat, reports, store } = facts.community;
  const valve = valveRatings(facts).map(
    ({ device, rating }) => `${rating} on ${device === "deck" ? "Steam Deck" : "SteamOS"}`,
  );
  const soFar = protonDb?.provisionalTier ? ` (${protonDb.provisionalTier} so far)` : "";
  return sentences(
    valve.length > 0 && `Valve rates it ${valve.join(" and ")}.`,
    protonDb && `ProtonDB: ${protonDb.tier}${soFar}, ${counted(protonDb.total, "report")}.`,
    antiCheat && `Anti-cheat on Linux: ${antiCheat.status.toLowerCase()}.`,
    !!reports?.total && `Chance that it works on a computer like yours: about ${Math.round(reports.chance * 100)}%.`,
    store?.linux && "It has a Linux edition.",
  );
}

/** What the ratings say together. Where they disagree, the one nearest to this machine counts. */
function outlook(facts: Facts): "good" | "poor" | null {
  const { protonDb, store } = facts.community;
  const valve = valveRatings(facts)[0]?.rating;
  const byValve = valve && (valve === "unsupported" ? "poor" : "good");
  const tier = protonDb?.tier ?? "";
  const byPlayers = /^(?:platinum|gold|silver)$/.test(tier) ? "good" : /^(?:bronze|borked)$/.test(tier) ? "poor" : null;
  const nearest = facts.machine.device.kind === "steam-deck" ? (byValve ?? byPlayers) : (byPlayers ?? byValve);
  return nearest ?? (store?.linux || facts.game.build === "native" ? "good" : null);
}

export function evidenceFindings(facts: Facts): Finding[] {
  const { community, freshLogs } = facts;
  const findings: Finding[] = [];
  const ratings = ratingsOf(facts);
  if (ratings) {
    const caveats = valveRatings(facts)
      .flatMap(({ reasons }) => reasons)
      .filter(({ weight, token }) => (weight === "blocker" || weight === "caveat") && !token.includes("AntiCheat"))
      .map(({ text }) => text);
    const source =
      community.protonDb?.url || community.antiCheat?.url || community.reports?.url || "From Steam's own data.";
    findings.push({
      id: "ratings",
      severity: "hint",
      message: ratings,
      evidence: caveats.length > 0 ? [...new Set(caveats)] : [source],
    });
  }
  const cut = freshLogs.filter((log) => log.skippedBytes > 0);
  if (cut.length > 0) {
    const message = "A log was too large to read whole, so only its start and its end were read.";
    const evidence = cut.map((log) => `${log.path}: ${formatBytes(log.skippedBytes)} left out`);
    findings.push({ id: "log-partly-read", severity: "hint", message, evidence });
  }
  return findings;
}

/** Silence is never taken for good news. */
function gaps({ sources }: Facts): string {
  if (!sources.some(({ status }) => status === "unavailable")) return "";
  const answered = sources.some(({ status }) => status === "ok" || status === "cached");
  return `${answered ? "Not every" : "No"} community source was reached, so known problems may be missing.`;
}

function withoutTrouble(facts: Facts): Conclusion {
  const seen = outlook(facts);
  if (facts.game.installed) {
    const rated =
      seen && (seen === "good" ? "It is rated well." : "It is rated poorly, though: if it fails, run funfa again.");
    const summary = sentences("Nothing to fix: funfa sees no sign of trouble on this computer.", rated, gaps(facts));
    return { verdict: seen === "good" ? "works" : "unknown", summary };
  }
  // A good tier hides anti-cheat bans, and only these two sources know of them.
  const unchecked =
    facts.sources.some(({ name, status }) => name === "areweanticheatyet" && status === "unavailable") &&
    valveRatings(facts).length === 0;
  const answer =
    seen === "good"
      ? `It should run here${unchecked ? ", unless its anti-cheat forbids Linux, which could not be checked" : ""}.`
      : seen === "poor"
        ? "It is likely to run badly here, or not at all."
        : "Too little is known to tell whether it runs here.";
  const summary = sentences(`${facts.game.name} is not installed.`, answer, gaps(facts));
  return { verdict: seen === "good" && !unchecked ? "works" : "unknown", summary };
}

function withFix({ cause, steps }: RankedFix): Conclusion {
  const what = steps.map(({ title }) => title.charAt(0).toLowerCase() + title.slice(1)).join(", then ");
  if (cause.id === "logging-on") {
    // A log can look healthy while the game is not.
    const summary = `The last launch shows no sign of trouble. If the game works: ${what}. If not, say what you see with --problem.`;
    return { verdict: "works", summary };
  }
  if (!isProblem(cause)) return { verdict: "unknown", summary: `The cause is not clear yet. Next: ${what}.` };
  const sure = cause.certainty === "high" && steps[0]?.confidence === "high";
  return { verdict: "fixable", summary: `funfa found ${sure ? "the" : "a likely"} cause. The fix: ${what}.` };
}

/** The summary gives the answer and the next thing to do. The findings below it give the reasons. */
export function conclude(facts: Facts, causes: readonly Cause[], [first]: readonly RankedFix[]): Conclusion {
  const ends = causes[0]?.ends;
  if (ends === "blocked")
    return { verdict: ends, summary: "Its anti-cheat blocks Linux, so no change on this computer can help." };
  if (ends) return { verdict: ends, summary: "funfa cannot look at the game until it can read its files." };
  if (first) return withFix(first);
  const untroubled = withoutTrouble(facts);
  const problem = causes.find((cause) => isProblem(cause) && cause.id !== "anticheat-denied");
  if (!facts.game.installed && problem) {
    return {
      verdict: "unknown",
      summary: sentences("This computer has a fault that stops games: funfa doctor shows the fix.", untroubled.summary),
    };
  }
  if (facts.game.installed && (problem || facts.problem || facts.failing)) {
    return {
      verdict: "unknown",
      summary: "funfa's rules have no fix left to try. To ask on a forum, funfa report writes up the evidence.",
    };
  }
  const untested = untestedFix(facts);
  if (untested) {
    return {
      verdict: "unknown",
      summary: `Nothing to fix for now. Start the game once to see whether this helped: ${nameOf(untested)}.`,
    };
  }
  const offlineOnly = causes.some(({ id }) => id === "anticheat-denied");
  return { ...untroubled, summary: sentences(untroubled.summary, offlineOnly && "That goes for offline play only.") };
}
