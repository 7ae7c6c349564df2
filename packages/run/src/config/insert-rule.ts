import type { PermissionRule } from "@funfa/plan/config";
import { FunfaError } from "@funfa/plan/error";
import { createScanner, findNodeAtLocation, getNodeValue, type Node } from "jsonc-parser";
import { checked } from "./check.ts";
import { jsoncTree, parseJsonc } from "./jsonc.ts";
import { isVerdict } from "./rules.ts";
import { ConfigFileSchema } from "./schema.ts";

const endOf = (node: Node): number => node.offset + node.length;

/**
 * Adds a last property to an object. jsonc-parser's own `modify` would reformat its neighbours and part a comment
 * from the line that it describes.
 */
function append(text: string, object: Node, property: string): string {
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const last = object.children?.at(-1);
  const close = endOf(object) - 1;
  const cut = text.slice(0, close).trimEnd().length;
  const indentAt = (offset: number): string =>
    /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))?.[0] ?? "";
  const ownLine = text.slice(cut, close).includes("\n");
  const lead = ownLine ? newline + (last ? indentAt(last.offset) : `${indentAt(close)}  `) : " ";
  const tail = text.slice(cut, close) || " ";
  const afterLast = last ? endOf(last) : cut;
  const scanner = createScanner(text, true);
  scanner.setPosition(afterLast);
  scanner.scan();
  const comma = last && text[scanner.getTokenOffset()] !== "," ? "," : "";
  return text.slice(0, afterLast) + comma + text.slice(afterLast, cut) + lead + property + tail + text.slice(close);
}

const replace = (text: string, node: Node, value: string): string =>
  text.slice(0, node.offset) + value + text.slice(endOf(node));

const EMPTY = "{\n}\n";

/** The configuration's text with one rule added last on its surface. Every other character stays. */
export function insertRule(text: string, file: string, rule: PermissionRule): string {
  const root = parseJsonc(text, file);
  if (!root) return insertRule(text && !text.endsWith("\n") ? `${text}\n${EMPTY}` : text + EMPTY, file, rule);
  checked(ConfigFileSchema, jsoncTree(text, file));
  const action = JSON.stringify(rule.action);
  const property = ([key, ...rest]: string[]): string =>
    `${JSON.stringify(key)}: ${rest.length > 0 ? `{ ${property(rest)} }` : action}`;

  function insert(parent: Node, [key = "", ...rest]: string[]): string {
    const node = findNodeAtLocation(parent, [key]);
    if (!node) return append(text, parent, property([key, ...rest]));
    const value = getNodeValue(node);
    if (rest.length > 0 && !isVerdict(value)) return insert(node, rest);
    // A bare action stands for { "*": action }.
    if (rest.length > 0 && rest[0] !== "*")
      return replace(text, node, `{ "*": ${text.slice(node.offset, endOf(node))}, ${property(rest)} }`);
    if ((value.action ?? value) === "ask") return replace(text, node, action);
    throw new FunfaError("config", `${file} already has a rule for ${rule.surface} "${rule.pattern}", which stays.`);
  }
  return insert(root, ["permission", rule.surface, rule.pattern]);
}
