import type { PastFix, Problem } from "@funfa/plan/dossier";
import type { Finding } from "@funfa/plan/plan";
import { formatDate } from "@funfa/plan/units";
import { type Cause, isProblem } from "./causes.ts";
import { type Facts, SAID } from "./facts.ts";
import { attempts, lastChange, launchedSince, nameOf } from "./history.ts";
import { problemFrom } from "./problem.ts";

/** Not starting and crashing are one complaint: players use either word for the same thing. */
const complaints = (problem: Problem | null): string[] =>
  problem?.kinds.map((kind) => (kind === "start" ? "crash" : kind)) ?? [];

/** The newest fix that stands, when the trouble that it was for is still there. */
export function failedFix(facts: Facts, causes: readonly Cause[]): PastFix | null {
  const past = attempts(facts).findLast(({ undoneAt }) => !undoneAt);
  if (!past || !(facts.problem || launchedSince(facts, past.appliedAt))) return null;
  const before = past.findings ?? [];
  const wasThere = (cause: Cause): boolean =>
    before.some(({ id, message }) => id === cause.id && message === cause.message);
  const sure = causes.filter(({ certainty }) => certainty === "high");
  // A cause that is gone and another in its place: the game got further.
  const progress = sure.some((cause) => !wasThere(cause));
  const target = before.find(({ severity }) => severity === "problem");
  if (causes.some((cause) => isProblem(cause) && cause.id === target?.id && wasThere(cause))) return past;
  if (progress) return target ? null : past;
  const said = before.flatMap(({ evidence }) => evidence).find((line) => line.startsWith(SAID));
  const now = [...complaints(facts.problem), ...(facts.failing ? ["crash"] : [])];
  const wasFor = said ? complaints(problemFrom(said.slice(SAID.length))) : target ? ["crash"] : now;
  return now.some((complaint) => wasFor.includes(complaint)) ? past : null;
}

/** A fix that has been applied and not yet put to the test. */
export function untestedFix(facts: Facts): PastFix | null {
  const past = lastChange(facts);
  const isCleanUp = past?.findings?.some(({ id }) => id === "logging-on");
  return past && !isCleanUp && !facts.problem && !launchedSince(facts, past.appliedAt) ? past : null;
}

export function historyFindings(facts: Facts, failed: PastFix | null, repeats: readonly PastFix[]): Finding[] {
  const quote = (past: PastFix): string[] => [`${formatDate(past.appliedAt)}: ${nameOf(past)}`];
  const findings: Finding[] = [];
  if (failed) {
    const message = `The last fix did not help. To take it back: funfa undo ${failed.run}`;
    findings.push({ id: "fix-did-not-help", severity: "hint", message, evidence: quote(failed) });
  }
  const earlier = repeats.filter((past) => past !== failed);
  if (earlier.length > 0) {
    const message = "What has been tried before is not proposed again.";
    findings.push({ id: "tried-before", severity: "hint", message, evidence: earlier.flatMap(quote) });
  }
  const old = facts.logs.filter(
    (log) => !facts.freshLogs.includes(log) && log.kind !== "console" && log.kind !== "compat",
  );
  if (old.length > 0) {
    const message = "A log from before the last change or the last launch says nothing about now, and was left aside.";
    findings.push({ id: "old-log", severity: "hint", message, evidence: old.map(({ path }) => path) });
  }
  return findings;
}
