import type { Dossier } from "../dossier.ts";
import type { CompatTool } from "../game.ts";
import { resolveTool } from "../resolve-tool.ts";
import { checkFloor } from "./floor.ts";
import type { LintContext, OptionIssue } from "./issue.ts";
import { lintVariables } from "./lint-variables.ts";
import { lintWrappers } from "./lint-wrappers.ts";
import { mend } from "./mend.ts";
import { LONGEST_OPTIONS } from "./words.ts";

export type { LintContext, OptionIssue };

const MOST_ISSUES = 40;

/** For the game's own Proton, or for the one that a fix selects. */
export function lintContext(
  { game, setup, machine, protonBuilds = [] }: Pick<Dossier, "game" | "setup" | "machine"> & Partial<Dossier>,
  tool: CompatTool | null = resolveTool(game.proton ?? "", setup?.tools ?? []),
): LintContext {
  const variablesRead = protonBuilds.find((build) => build.name === tool?.name)?.variables ?? null;
  return { machine, tool, build: game.build, variablesRead, packaging: setup?.packaging };
}

/** Each issue's `repaired` also mends every fault of grammar, and is null unless it passes the floor. */
export function lintOptions(text: string, context: LintContext): OptionIssue[] {
  if (!text || text.length > LONGEST_OPTIONS) return [];
  const { options, slips } = mend(text);
  const issues: OptionIssue[] = [
    ...slips.map(({ id, subject, message }) => ({
      id,
      severity: "problem" as const,
      subject,
      message,
      repaired: options.text,
    })),
    ...(options.unclosed === null
      ? [...lintWrappers(options, context, slips.length === 0), ...lintVariables(options, context)]
      : []),
  ];
  const isSafe = (repaired: string | null): boolean =>
    repaired !== null && repaired !== text && checkFloor(repaired, text, context.machine.programs).length === 0;
  return issues
    .filter((issue, index) => issues.findIndex((first) => isSameIssue(first, issue)) === index)
    .slice(0, MOST_ISSUES)
    .map((issue) => (isSafe(issue.repaired) ? issue : { ...issue, repaired: null }));
}

export const isSameIssue = (a: OptionIssue, b: OptionIssue): boolean => a.id === b.id && a.subject === b.subject;

/** The text with every problem repaired that can be. What only earns a hint stays as the player typed it. */
export function repairOptions(text: string, context: LintContext): string {
  let repaired = text;
  for (let round = 0; round < MOST_ISSUES; round++) {
    const next = lintOptions(repaired, context).find(
      (issue) => issue.severity === "problem" && issue.repaired !== null,
    );
    if (typeof next?.repaired !== "string" || checkFloor(next.repaired, text, context.machine.programs).length > 0)
      break;
    repaired = next.repaired;
  }
  return repaired;
}
