import type { Dossier, PastFix } from "@funfa/plan/dossier";
import type { Plan } from "@funfa/plan/plan";
import { type Cause, causesOf, isProblem, toFinding } from "./causes.ts";
import { denuvoFindings, withCautions } from "./cautions.ts";
import { machineCauses } from "./doctor.ts";
import { CRASH_SIGNS, type Facts, factsFrom } from "./facts.ts";
import { failedFix, historyFindings } from "./follow-up.ts";
import { rank } from "./ranking.ts";
import { RULES } from "./rulebook.ts";
import { conclude, evidenceFindings } from "./summary.ts";

const ofRules = RULES.flatMap((rule) => Object.values(rule.signs ?? {}).flat());
const signs = [...new Set([...CRASH_SIGNS, ...ofRules])].filter((sign) => typeof sign === "string");

/** The literals that make a log line worth keeping. One that holds another would find nothing more. */
export const LOG_SIGNS: string[] = signs.filter(
  (sign) => !signs.some((other) => other !== sign && sign.includes(other)),
);

/** For a game that is not installed, the question is whether it would run: what others say, and this machine's faults. */
function causesFor(facts: Facts): Cause[] {
  if (facts.game.installed) return causesOf(facts, RULES);
  const ofGame = causesOf(
    facts,
    RULES.filter((rule) => rule.uninstalled),
  );
  const ofMachine = ofGame[0]?.ends ? [] : machineCauses(facts).filter(({ certainty }) => certainty === "high");
  return [...ofGame, ...ofMachine];
}

export function draftPlan(dossier: Dossier): Plan {
  const facts = factsFrom(dossier);
  const causes = causesFor(facts);
  const { fixes, repeats } = rank(facts, facts.game.installed ? causes : []);
  const steps = fixes.flatMap((fix) => fix.steps);
  const proposed = fixes.map(({ cause }) => cause);
  // A guess is only worth telling with its fix.
  const told = [...new Set([...proposed, ...causes.filter((cause) => cause.certainty !== "low")])];
  const ofCauses = [...told.filter(isProblem), ...told.filter((cause) => !isProblem(cause))].map(toFinding);
  const [lead, ...others] = ofCauses;
  if (lead && steps.length > 0) {
    // The player's report is quoted once, unless a finding has nothing else to show.
    lead.evidence = [...new Set([...lead.evidence, ...facts.report])];
    for (const other of others.filter(({ evidence }) => evidence.length > 1)) {
      other.evidence = other.evidence.filter((line) => !facts.report.includes(line));
    }
  }
  const findings = [
    ...ofCauses,
    ...historyFindings(facts, failedFix(facts, causes), repeats),
    ...denuvoFindings(facts),
    ...evidenceFindings(facts),
  ];
  return withCautions(facts, { ...conclude(facts, causes, fixes), findings, steps });
}

/** The fix whose undo to offer. */
export function didNotHelp(dossier: Dossier): PastFix | null {
  if (dossier.history.length === 0) return null;
  const facts = factsFrom(dossier);
  return failedFix(facts, causesFor(facts));
}
