import { isCatchAll, matchesWildcard } from "@funfa/gate/rules/wildcard";
import { SURFACES } from "@funfa/gate/surfaces";
import type { Action, PermissionRule } from "@funfa/plan/config";
import { Value } from "@sinclair/typebox/value";
import { nearest, suggestion } from "./check.ts";
import { Reasoned } from "./schema.ts";
import { mistake, type Tree } from "./tree.ts";

/** The model's tools whose surface has another name. */
const RENAMED = new Map([
  ["fetch_page", "webfetch"],
  ["web_search", "websearch"],
  ["load_skill", "skill"],
]);

/** OpenCode's and pi's surfaces for tools that funfa's agent lacks. */
const FOREIGN = new Set(
  "read write patch glob grep find ls list lsp path question codesearch todoread todowrite".split(" "),
);

/** An action, with or without a reason, as opposed to a map of patterns. */
export const isVerdict = (value: unknown): boolean => typeof value === "string" || Value.Check(Reasoned, value);

function ruleAt(surface: string, pattern: string, { value, file }: Tree): PermissionRule {
  const verdict = (typeof value === "string" ? { action: value } : value) as { action: Action; reason?: string };
  return { surface, pattern, ...verdict, source: file };
}

/** A rule on a surface that does not exist would restrict nothing, and the player would never learn of it. */
function checkSurface(surface: string, at: Tree, rules: PermissionRule[], hasPlugins: boolean): void {
  if (SURFACES.some((known) => matchesWildcard(surface, known))) return;
  const renamed = RENAMED.get(surface);
  if (renamed) throw mistake(at, `Unknown surface "${surface}".`, `Did you mean "${renamed}"?`);
  if (hasPlugins && !nearest(surface, SURFACES)) return;
  if (!FOREIGN.has(surface)) throw mistake(at, `Unknown surface "${surface}".`, suggestion(surface, SURFACES));
  if (rules.some((rule) => rule.action !== "allow")) {
    const next =
      'Remove it. The model reads files through "bash", and changes them through "edit" and the other steps.';
    throw mistake(at, `funfa has no "${surface}" tool, so this rule would protect nothing.`, next);
  }
}

/** A checked `permission` value as a list, in the written order. With plugins, a surface may be one of their tools. */
export function rulesIn(permission: Tree | undefined, hasPlugins: boolean): PermissionRule[] {
  if (!permission) return [];
  if (typeof permission.value === "string") return [ruleAt("*", "*", permission)];
  return [...permission.children].flatMap(([surface, tree], index) => {
    if (isCatchAll(surface) && index > 0)
      throw mistake(
        tree,
        '"*" must come first in "permission": here it would override every rule above it.',
        "Move it to the top.",
      );
    const rules = isVerdict(tree.value)
      ? [ruleAt(surface, "*", tree)]
      : [...tree.children].map(([pattern, verdict]) => ruleAt(surface, pattern, verdict));
    checkSurface(surface, tree, rules, hasPlugins);
    return rules;
  });
}
