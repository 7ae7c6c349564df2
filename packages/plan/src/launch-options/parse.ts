import { COMMAND, splitWords, type Word } from "./words.ts";

export interface Variable {
  name: string;
  value: string;
  word: Word;
}

/** `lead  VAR=value…  wrapper…  %command%  argument…  tail`. With no `%command%`, every word is an argument. */
export interface LaunchOptions {
  text: string;
  words: Word[];
  /** The offset of a quote or substitution that never ends. */
  unclosed: number | null;
  /** Shell code that comes before the game's own command, as in `cd bin &&`. */
  lead: Word[];
  /** The variables that reach the game, those given through `env` included. */
  variables: Variable[];
  /** Every word between the leading variables and `%command%`. */
  wrappers: Word[];
  /** The word that is, or failing that holds, `%command%`. */
  command: Word | null;
  args: Word[];
  /** Everything from the first operator or comment after the arguments. */
  tail: Word[];
}

/** The variable that a word would set if it stood in front. */
export function asVariable(word: Word): Variable | null {
  const name = word.type === "word" ? /^([A-Za-z_]\w*)=/.exec(word.raw)?.[1] : undefined;
  return name ? { name, value: word.value.slice(name.length + 1), word } : null;
}

/** gamemoderun and mangohud are scripts that end in `exec env ... "$@"`. */
const PASSES_VARIABLES = /^(?:\/usr\/bin\/)?(?:env|gamemoderun|mangohud)$/;

function variablesIn(words: readonly Word[]): { variables: Variable[]; leading: number } {
  const variables: Variable[] = [];
  let [leading, settable] = [0, true];
  for (const [index, word] of words.entries()) {
    const variable = settable ? asVariable(word) : null;
    if (variable) variables.push(variable);
    else settable = PASSES_VARIABLES.test(word.raw);
    if (variable && leading === index) leading++;
  }
  return { variables, leading };
}

/** How many of the words before `%command%` belong to earlier commands and to redirections. */
function leadLength(before: readonly Word[]): number {
  const last = before.findLastIndex((word) => word.type !== "word");
  const redirects = /[<>]/.test(before[last]?.raw ?? "");
  let length = Math.min(before.length, last + (redirects ? 2 : 1));
  while (/^(?:if|then|else|elif|while|until|do|\{|!)$/.test(before[length]?.raw ?? "")) length++;
  return length;
}

export function parseLaunchOptions(text: string): LaunchOptions {
  const { words, unclosed } = splitWords(text);
  const command =
    words.find((word) => word.raw === COMMAND) ?? words.find((word) => word.raw.includes(COMMAND)) ?? null;
  const at = command ? words.indexOf(command) : -1;
  const [before, after] = [words.slice(0, Math.max(at, 0)), words.slice(at + 1)];
  const lead = before.slice(0, leadLength(before));
  const { variables, leading } = variablesIn(before.slice(lead.length));
  const stop = after.findIndex((word) => word.type !== "word");
  const args = stop < 0 ? after : after.slice(0, stop);
  const wrappers = before.slice(lead.length + leading);
  return { text, words, unclosed, lead, variables, wrappers, command, args, tail: after.slice(args.length) };
}

/** The value that the game gets for a variable, or null. The last assignment wins. */
export const variableValue = (text: string, name: string): string | null =>
  parseLaunchOptions(text).variables.findLast((variable) => variable.name === name)?.value ?? null;

/** A DLL's name as Wine compares it. */
export const dllName = (name: string): string =>
  name
    .trim()
    .toLowerCase()
    .replace(/^\*|\.dll$/g, "");

/** The entries of a WINEDLLOVERRIDES value, from DLL name to load order. */
export function dllOverrides(value: string): Map<string, string> {
  const overrides = new Map<string, string>();
  for (const entry of value.split(";")) {
    const [names = "", order] = entry.split("=");
    if (order !== undefined) for (const name of names.split(",")) overrides.set(dllName(name), order.trim());
  }
  return overrides;
}
