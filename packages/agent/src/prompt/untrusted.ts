import { randomBytes } from "node:crypto";
import { visible } from "@funfa/plan/visible-text";

/**
 * Fences text that strangers wrote. The tag's name is drawn after the text was written, so the text cannot close it;
 * look-alike tags and invisible characters are defused as well. `source` is funfa's own words.
 */
export function untrusted(source: string, text: string): string {
  const tag = `untrusted-${randomBytes(5).toString("hex")}`;
  const defused = visible(text.replaceAll("\r\n", "\n")).replace(/<(?=\/?untrusted)/gi, "&lt;");
  return `<${tag} source="${source}">\n${defused}\n</${tag}>`;
}

export const CUT = "…[cut]";

/** The mark lets a cut text be told from a real one when the model repeats it. */
export const clip = (text: string, characters: number): string =>
  text.length > characters ? `${text.slice(0, characters).toWellFormed()}${CUT}` : text;
