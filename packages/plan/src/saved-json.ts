import { printParseErrorCode, visit } from "jsonc-parser";
import { messageOf } from "./error.ts";
import { utf8Text } from "./utf8-text.ts";

/** `JSON.parse` does not say where it stopped. */
function whereBroken(text: string): string | null {
  let place: string | null = null;
  const onError = (code: number, _offset: number, _length: number, line: number, column: number): never => {
    const fault = printParseErrorCode(code).replace(/\B[A-Z]/g, " $&");
    place = `line ${line + 1}, column ${column + 1}: ${fault.toLowerCase()}`;
    throw new Error(place);
  };
  try {
    visit(text, { onError }, { disallowComments: true });
  } catch {
    // Stopped at the first fault, or nested too deeply to follow.
  }
  return place;
}

/** The value in a JSON file that a person saved, or a sentence on why it has none. */
export function savedJson(bytes: Uint8Array): { value: unknown } | { fault: string } {
  const text = utf8Text(bytes);
  if (text === null) return { fault: "It is not UTF-8 text. Save it as UTF-8." };
  if (!text.trim()) return { fault: "It is empty." };
  try {
    return { value: JSON.parse(text) };
  } catch (cause) {
    return { fault: `It is not valid JSON (${whereBroken(text) ?? messageOf(cause)}).` };
  }
}
