import type { PermissionRule } from "@funfa/plan/config";
import { FunfaError } from "@funfa/plan/error";
import { createScanner, findNodeAtLocation, getNodeValue, type Node } from "jsonc-parser";
import { parseJsonc } from "./jsonc.ts";
import { isVerdict } from "./rules.ts";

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

/** A valid configuration's text with one rule added last on its surface. Every other character stays. */
export function insertRule(text: string, file: string, { surface, pattern, action }: PermissionRule): string {
  const root = parseJsonc(text, file);
  if (!root)
    return insertRule(`${text}${text && !text.endsWith("\n") ? "\n" : ""}{\n}\n`, file, {
      surface,
      pattern,
      action,
      source: file,
    });
  const keys = ["permission", surface, pattern];
  const nested = (depth: number): string => {
    const value = depth === keys.length - 1 ? `"${action}"` : `{ ${nested(depth + 1)} }`;
    return `${JSON.stringify(keys[depth])}: ${value}`;
  };
  let parent = root;
  for (const [depth, key] of keys.entries()) {
    const node = findNodeAtLocation(parent, [key]);
    if (!node) return append(text, parent, nested(depth));
    const value = getNodeValue(node);
    const isLast = depth === keys.length - 1;
    const isBare = depth === 0 ? node.type === "string" : isVerdict(value);
    if (isLast || (isBare && keys[depth + 1] === "*")) {
      if ((value.action ?? value) === "ask") return replace(text, node, `"${action}"`);
      throw new FunfaError(
        "config",
        `${file} already has a rule for ${surface} "${pattern}", so it was left as it is.`,
      );
    }
    if (isBare) return replace(text, node, `{ "*": ${text.slice(node.offset, endOf(node))}, ${nested(depth + 1)} }`);
    parent = node;
  }
  return text;
}
