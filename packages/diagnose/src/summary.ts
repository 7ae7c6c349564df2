import type { ValveRating } from "@funfa/plan/community";
import type { Finding, Plan } from "@funfa/plan/plan";
import { counted, formatBytes } from "@funfa/plan/units";
import { type Cause, isProblem } from "./causes.ts";
import type { Facts } from "./facts.ts";
import { untestedFix } from "./follow-up.ts";
import { nameOf } from "./history.ts";
import type { RankedFix } from "./ranking.ts";

type Conclusion = Pick<Plan, "verdict" | "summary">;

/** The store's ratings are newer than those in Steam's cache. */
const valveRatings = ({ community, setup }: Facts): ValveRating[] =>
  [community.ratings, setup?.ratings ?? []]
    .map((ratings) => ratings.filter(({ rating }) => rating !== "unknown"))
    .find((ratings) => ratings.length > 0) ?? [];

function ratingLines(facts: Facts): string[] {
  const { protonDb, antiCheat, reports, store } = facts.community;
  return [
    ...(protonDb ? [`ProtonDB: ${protonDb.tier} (${counted(protonDb.total, "report")})`] : []),
    ...valveRatings(facts).map(({ device, rating }) => `${device === "deck" ? "Steam Deck" : "SteamOS"}: ${rating}`),
    ...(antiCheat ? [`anti-cheat: ${antiCheat.status.toLowerCase()}`] : []),
    ...(reports?.total ? [`about ${Math.round(reports.chance * 100)}% likely to work on a computer like yours`] : []),
    ...(store?.linux ? ["it has a Linux edition"] : []),
  ];
}

const silentSources = ({ sources }: Facts) => sources.filter(({ status }) => status === "unavailable");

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

/** What is known and what could not be read, so that silence is never taken for good news. */
export function evidenceFindings(facts: Facts): Finding[] {
  const caveats = valveRatings(facts).flatMap(({ reasons }) =>
    reasons.filter(({ weight }) => weight === "blocker" || weight === "caveat"),
  );
  const hints: [id: string, message: string, evidence: string[]][] = [
    ["ratings", "How the game fares for others.", [...ratingLines(facts), ...new Set(caveats.map(({ text }) => text))]],
    [
      "sources-unavailable",
      "Some sources did not answer, so problems that they list may be missing here.",
      silentSources(facts).map(({ name, note }) => (note ? `${name}: ${note}` : name)),
    ],
    [
      "log-partly-read",
      "A log was too large to read whole, so only its start and its end were read.",
      facts.freshLogs
        .filter((log) => log.skippedBytes > 0)
        .map((log) => `${log.path}: ${formatBytes(log.skippedBytes)} left out`),
    ],
  ];
  return hints
    .filter(([, , evidence]) => evidence.length > 0)
    .map(([id, message, evidence]) => ({ id, severity: "hint", message, evidence }));
}

const firstSentence = ({ message }: Cause): string => message.split(/(?<=\.) (?=[A-Z])/, 1)[0] ?? message;

const sentences = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(" ");

function withoutTrouble(facts: Facts): Conclusion {
  const [lines, seen] = [ratingLines(facts), outlook(facts)];
  const ratings = lines.length > 0 && `${lines.join("; ").replace(/^./, (first) => first.toUpperCase())}.`;
  const silent = silentSources(facts);
  const gaps = silent.length > 0 && `Not reached: ${silent.map(({ name }) => name).join(", ")}.`;
  if (facts.game.installed) {
    const poor = seen === "poor" && "It is rated poorly, though: if it fails, run funfa again and say what you see.";
    const summary = sentences("Nothing to fix: funfa sees no sign of trouble on this computer.", ratings, poor, gaps);
    return { verdict: seen === "good" ? "works" : "unknown", summary };
  }
  // A good tier hides anti-cheat bans, and only these two sources know of them.
  const unchecked = silent.some(({ name }) => name === "areweanticheatyet") && valveRatings(facts).length === 0;
  const answer =
    seen === "good"
      ? `It should run here${unchecked ? ", unless its anti-cheat forbids Linux, which could not be checked" : ""}.`
      : seen === "poor"
        ? "It is likely to run badly here, or not at all."
        : "funfa has no rating to tell whether it runs here.";
  const summary = sentences(`${facts.game.name} is not installed.`, answer, ratings, gaps);
  return { verdict: seen === "good" && !unchecked ? "works" : "unknown", summary };
}

export function conclude(facts: Facts, causes: readonly Cause[], [first]: readonly RankedFix[]): Conclusion {
  const [top] = causes;
  if (top?.ends) return { verdict: top.ends, summary: top.message };
  if (first?.cause.id === "logging-on") {
    return { verdict: "works", summary: sentences("The last launch shows no sign of trouble.", first.cause.message) };
  }
  if (first) {
    const proposal = `${isProblem(first.cause) ? "The fix" : "Worth a try"}: ${first.steps.map(({ title }) => title.replace(/^./, (letter) => letter.toLowerCase())).join(", then ")}.`;
    return {
      verdict: isProblem(first.cause) ? "fixable" : "unknown",
      summary: sentences(firstSentence(first.cause), proposal),
    };
  }
  const problem = causes.find(isProblem);
  const untroubled = withoutTrouble(facts);
  if (problem && (!facts.game.installed || (problem.id === "anticheat-denied" && !facts.problem))) {
    const rest = facts.game.installed ? "There is nothing else to fix." : `Apart from that: ${untroubled.summary}`;
    return {
      verdict: problem.id === "anticheat-denied" ? untroubled.verdict : "unknown",
      summary: sentences(problem.message, rest),
    };
  }
  if (facts.game.installed && (problem || facts.problem || facts.failing)) {
    const next = "funfa's rules have no fix left to try: `funfa report` writes up the evidence for a forum.";
    return { verdict: "unknown", summary: sentences(problem && firstSentence(problem), next) };
  }
  const untested = untestedFix(facts);
  if (!untested) return untroubled;
  return {
    verdict: "unknown",
    summary: `Nothing to fix for now. Start the game once to see whether this helped: ${nameOf(untested)}.`,
  };
}
