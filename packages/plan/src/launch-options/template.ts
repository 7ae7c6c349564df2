import { FunfaError } from "../error.ts";
import { withCommand } from "./edit.ts";
import { parseLaunchOptions } from "./parse.ts";
import { COMMAND } from "./words.ts";

export interface ExecutableSwap {
  from: string;
  to: string;
}

/** Nothing in these means anything to a shell or in one of its patterns. */
const PLAIN_PART = /^[\p{L}\p{N}_][\p{L}\p{N}_ .()+,-]{0,127}$/u;
const SCRIPT = /^'exec "\$\{@\/%((?:\\\/[^\\/]+)+)\/\/([^}]+)\}"'$/;

export const isPlainProgram = (path: string): boolean =>
  path.split("/").every((part) => PLAIN_PART.test(part) && !part.includes(".."));

/** Replaces the end of the one argument that names the program. Steam itself needs bash, so it is always there. */
const template = ({ from, to }: ExecutableSwap): string =>
  `bash -c 'exec "\${@/%${`/${from}`.replaceAll("/", "\\/")}//${to}}"' --`;

/** The swap that funfa's template makes in these options, and where the template starts. */
export function executableSwap(options: string): (ExecutableSwap & { start: number }) | null {
  const words = parseLaunchOptions(options).wrappers.slice(-4);
  const [, from = "", to = ""] = SCRIPT.exec(words[2]?.raw ?? "") ?? [];
  const swap = { from: from.replaceAll("\\/", "/").slice(1), to };
  const ours =
    isPlainProgram(swap.from) && isPlainProgram(to) && words.map(({ raw }) => raw).join(" ") === template(swap);
  return ours && words[0] ? { ...swap, start: words[0].start } : null;
}

/** Whether the template can go in front of `%command%` in these options. */
export function takesTemplate(options: string): boolean {
  const { command, unclosed } = withCommand(options);
  return unclosed === null && command?.raw === COMMAND;
}

/** The player's options with `to` started in place of `from`. Both are relative to the game's folder. */
export function withExecutable(options: string, from: string, to: string): string {
  if (!isPlainProgram(from) || !isPlainProgram(to))
    throw new FunfaError("refused", "Only programs with plain names can be started in place of one another.");
  if (!takesTemplate(options))
    throw new FunfaError("refused", "The game's launch options are too unusual for funfa to add to safely.");
  const { text, command } = withCommand(options);
  const at = command?.start ?? 0;
  return `${text.slice(0, executableSwap(text)?.start ?? at)}${template({ from, to })} ${text.slice(at)}`;
}
