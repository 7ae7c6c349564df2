import type { StepOf } from "./step.ts";

const SAVE_NAME = /^(?:saves?|saved?[ _-]?(?:games?|data|files?|slots?))$|\.(?:sav|save|sl2|ess)$/i;

/** The start of a path, up to the first folder or file that is named like saves. Null when there is none. */
export function savesIn(path: string): string | null {
  const names = path.split("/");
  const at = names.findIndex((name) => SAVE_NAME.test(name));
  return at < 0 ? null : names.slice(0, at + 1).join("/");
}

/** Only a command that names saves may read those in the game's folder, and no model sees what it prints. */
export const namesSaves = ({ argv, writes }: StepOf<"apply_command">): boolean =>
  [...argv, ...writes].flatMap((text) => [text, ...text.split(/[\s"';=]/)]).some((word) => savesIn(word) !== null);
