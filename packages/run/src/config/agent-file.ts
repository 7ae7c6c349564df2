import { basename } from "node:path";
import type { AgentProfile } from "@funfa/plan/config";
import { splitFrontmatter } from "@funfa/plan/frontmatter";
import { isAlias, isMap, isNode, isScalar, isSeq, parseDocument } from "yaml";
import { checked } from "./check.ts";
import { rulesIn } from "./rules.ts";
import { AgentFileSchema } from "./schema.ts";
import { leaf, lineCounter, list, mistake, object, readText, type Tree } from "./tree.ts";

const QUOTE_IT = 'Put quotes around a value or pattern that starts with * or holds a colon: "*": deny.';

/** Through `yaml`, as Bun's own parser gives neither lines nor the order of keys such as app ids. */
function yamlTree(text: string, file: string): Tree {
  const lineOf = lineCounter(text, 2);
  // Every value here is text, so `007` stays as it was typed.
  const document = parseDocument(text, { schema: "failsafe", uniqueKeys: false, prettyErrors: false });
  const [error] = document.errors;
  if (error) throw mistake({ file, line: lineOf(error.pos[0]) }, `This is not valid YAML: ${error.message}.`, QUOTE_IT);
  function convert(node: unknown, start: unknown = node): Tree {
    const at = { file, line: lineOf((isNode(start) && start.range?.[0]) || 0) };
    if (isAlias(node) || isAlias(start)) throw mistake(at, "YAML reads a leading * as a reference.", QUOTE_IT);
    if (isSeq(node))
      return list(
        at,
        node.items.map((item) => convert(item)),
      );
    if (!isMap(node)) return leaf(at, isScalar(node) ? node.value : null);
    return object(
      at,
      node.items.map(({ key, value }) => [String(key), convert(value, key)]),
    );
  }
  return convert(document.contents);
}

export function readAgent(file: string, hasPlugins: boolean): AgentProfile {
  const parts = splitFrontmatter(readText(file));
  if (!parts) {
    const next = 'Start it with a line "---", then "description: what it is for", then "---" again.';
    throw mistake({ file, line: 1 }, "An agent's file needs frontmatter.", next);
  }
  const tree = yamlTree(parts.head, file);
  const { description, model } = checked(AgentFileSchema, tree);
  const permission = rulesIn(tree.children.get("permission"), hasPlugins);
  return { name: basename(file).slice(0, -".md".length), description, model, permission, prompt: parts.body };
}
