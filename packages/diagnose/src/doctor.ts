import { type AntiCheatStatus, NO_COMMUNITY } from "@funfa/plan/community";
import type { Game, Packaging, Setup } from "@funfa/plan/game";
import type { Machine } from "@funfa/plan/machine";
import type { Finding } from "@funfa/plan/plan";
import { type Cause, causesOf, likeliestFirst, toFinding } from "./causes.ts";
import { factsFrom, type Host } from "./facts.ts";
import { RULES } from "./rulebook.ts";

const CHEAP_RULES = RULES.filter((rule) => rule.cheap);

export const machineCauses = (host: Host): Cause[] =>
  RULES.flatMap(({ id, survey }) => survey?.(host).map((diagnosis) => ({ ...diagnosis, id })) ?? []);

/** Worst first. With no plan to hold a step, each message ends with what to do. */
export function machineFindings(machine: Machine, packagings: readonly Packaging[]): Finding[] {
  const hosts = [...new Set<Packaging>(packagings.length > 0 ? packagings : ["native"])];
  return hosts
    .flatMap((packaging) => machineCauses({ machine, packaging }))
    .filter(
      (cause, at, all) =>
        all.findIndex(({ id, evidence }) => id === cause.id && evidence[0] === cause.evidence[0]) === at,
    )
    .sort(likeliestFirst)
    .map((cause) => {
      const step = cause.fixes?.[0]?.[0];
      return toFinding(
        step?.kind === "manual" ? { ...cause, message: `${cause.message}\n${step.instructions}` } : cause,
      );
    });
}

export interface DoctorsGame {
  game: Game;
  setup: Setup;
  machine: Machine;
  antiCheat: AntiCheatStatus | null;
}

const NOTHING_READ = { folder: null, prefixes: [], logs: [], protonBuilds: [], protonfix: null, nativeSaves: [] };

/** What the launcher's own files show, worst first. No log or game folder is read. */
export function gameFindings({ antiCheat, ...known }: DoctorsGame): Finding[] {
  const community = { ...NO_COMMUNITY, antiCheat };
  const facts = factsFrom({ ...known, ...NOTHING_READ, community, now: 0, problem: null, sources: [], history: [] });
  return causesOf(facts, CHEAP_RULES).map(toFinding);
}

/** Problems before hints, and among them the order of the rules: a ban, a missing drive, a Proton that is gone. */
function gravity({ findings: [worst] }: { findings: Finding[] }): number {
  const place = CHEAP_RULES.findIndex(({ id }) => id === worst?.id);
  return place < 0 ? 2 * CHEAP_RULES.length : place + (worst?.severity === "hint" ? CHEAP_RULES.length : 0);
}

export const worstFirst = (a: { findings: Finding[] }, b: { findings: Finding[] }): number => gravity(a) - gravity(b);
