import type { Static, TSchema } from "@sinclair/typebox";
import { Errors, type ValueError, ValueErrorType } from "@sinclair/typebox/errors";
import { ValuePointer } from "@sinclair/typebox/value";
import { distance } from "fastest-levenshtein";
import { mistake, type Tree } from "./tree.ts";

/** The known word that this one is probably a slip for. */
export function nearest(word: string, known: readonly string[]): string | undefined {
  const plain = (text: string): string => text.toLowerCase().replace(/[-_ ]/g, "");
  const [best] = known
    .map((candidate) => ({ candidate, edits: distance(plain(word), plain(candidate)) }))
    .sort((a, b) => a.edits - b.edits);
  return best && best.edits <= Math.min(2, word.length / 2) ? best.candidate : undefined;
}

export function suggestion(word: string, known: readonly string[]): string {
  const near = nearest(word, known);
  return near ? `Did you mean "${near}"?` : `Use one of: ${known.join(", ")}.`;
}

const isKeyError = ({ type }: ValueError): boolean =>
  type === ValueErrorType.ObjectAdditionalProperties || type === ValueErrorType.ObjectRequiredProperty;

/** A misspelt key is also a missing one, and the misspelling is the better thing to report. */
const telling = (errors: ValueError[]): ValueError | undefined =>
  errors.find(({ type }) => type === ValueErrorType.ObjectAdditionalProperties) ?? errors[0];

/** Within a choice of shapes, the error of the one that the value comes closest to. */
function deepest(error: ValueError): ValueError {
  const [closest] = error.errors
    .map((shape) => [...shape])
    .filter((errors) => errors.some(({ path }) => path !== error.path))
    .sort((a, b) => a.filter(isKeyError).length - b.filter(isKeyError).length);
  const inner = closest && telling(closest);
  return inner ? deepest(inner) : error;
}

const choicesOf = (schema: TSchema): string[] =>
  schema.anyOf ? schema.anyOf.flatMap(choicesOf) : typeof schema.const === "string" ? [schema.const] : [];

/** The value, or an error that names the line. It never quotes a free value, which could be a pasted token. */
export function checked<Schema extends TSchema>(schema: Schema, tree: Tree): Static<Schema> {
  const first = telling([...Errors(schema, tree.value)]);
  if (!first) return tree.value as Static<Schema>;
  const error = deepest(first);
  const keys = [...ValuePointer.Format(error.path)];
  const at = keys.reduce((node, key) => node.children.get(key) ?? node, tree);
  const key = keys.at(-1) ?? "";
  const name = keys.length > 0 ? `"${keys.join(".")}"` : "The file";
  if (error.type === ValueErrorType.ObjectAdditionalProperties)
    throw mistake(at, `Unknown key ${name}.`, suggestion(key, Object.keys(error.schema.properties ?? {})));
  if (error.type === ValueErrorType.ObjectRequiredProperty)
    throw mistake(at, `${name} is missing.`, `Add it. ${error.schema.description ?? ""}`.trim());
  const choices = choicesOf(error.schema);
  if (choices.length > 0) {
    const given = JSON.stringify(error.value);
    throw mistake(
      at,
      `${name} cannot be ${given}.`,
      suggestion(typeof error.value === "string" ? error.value : given, choices),
    );
  }
  const patterned = error.type === ValueErrorType.StringPattern || error.type === ValueErrorType.Union;
  const expected = patterned ? "" : `: ${error.message.toLowerCase()}`;
  throw mistake(at, `${name} is not valid${expected}.`, error.schema.description ?? "See docs/configuration.md.");
}
