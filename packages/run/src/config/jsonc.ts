import { type Node, type ParseError, parseTree, printParseErrorCode, visit } from "jsonc-parser";
import { leaf, lineCounter, list, mistake, object, type Tree } from "./tree.ts";

const DEEPEST = 32;

const ADVICE = new Map([
  ["CommaExpected", "Add a comma after the value before it."],
  ["ColonExpected", "Add a colon after the key."],
  ["CloseBraceExpected", "Add the missing }."],
  ["CloseBracketExpected", "Add the missing ]."],
  ["InvalidSymbol", 'Put keys and text in straight double quotes: "like this".'],
  ["InvalidEscapeCharacter", "Write a backslash twice: \\\\."],
  ["UnexpectedEndOfString", "Add the closing quote."],
]);

/** The syntax tree, or undefined for a file with nothing but comments. */
export function parseJsonc(text: string, file: string): Node | undefined {
  const at = (offset: number) => ({ file, line: lineCounter(text)(offset) });
  let depth = 0;
  const deeper = (offset: number): void => {
    if (++depth > DEEPEST) throw mistake(at(offset), `Values nest more than ${DEEPEST} deep.`, "Check the brackets.");
  };
  const back = (): void => void depth--;
  visit(text, { onObjectBegin: deeper, onArrayBegin: deeper, onObjectEnd: back, onArrayEnd: back });
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (!errors[0]) return root;
  const code = printParseErrorCode(errors[0].error);
  const words = code.replace(/(?<!^)[A-Z]/g, " $&").toLowerCase();
  const advice = ADVICE.get(code) ?? "Check the brackets, quotes and commas on that line and the one before.";
  throw mistake(at(errors[0].offset), `This is not valid JSON: ${words}.`, advice);
}

export function jsoncTree(text: string, file: string): Tree {
  const lineOf = lineCounter(text);
  function convert(node: Node, offset = node.offset): Tree {
    const at = { file, line: lineOf(offset) };
    const children = node.children ?? [];
    if (node.type === "array")
      return list(
        at,
        children.map((child) => convert(child)),
      );
    if (node.type !== "object") return leaf(at, node.value);
    return object(
      at,
      children.flatMap(({ offset, children: [key, value] = [] }) =>
        value ? [[key?.value, convert(value, offset)]] : [],
      ),
    );
  }
  const root = parseJsonc(text, file);
  return root ? convert(root) : object({ file, line: 1 }, []);
}
