import { dllName, dllOverrides, type LaunchOptions, parseLaunchOptions } from "./parse.ts";
import { COMMAND, quoted, splitWords, type Word } from "./words.ts";

// Every edit keeps the rest of the text as typed. They expect sound syntax: see `repairOptions` in lint.ts.

const splice = (text: string, start: number, end: number, put: string): string =>
  text.slice(0, start) + put + text.slice(end);

export const replaceWord = (text: string, word: Word, raw: string): string => splice(text, word.start, word.end, raw);

/** Takes words out, each with the blank after it. A lone `%command%` does nothing, so it goes too. */
export function removeWords(text: string, words: readonly Word[]): string {
  if (words.length === 0) return text;
  let [kept, from] = ["", 0];
  for (const word of words.toSorted((a, b) => a.start - b.start)) {
    kept += text.slice(from, word.start);
    from = word.end;
    while (text[from] === " " || text[from] === "\t") from++;
  }
  const rest = from < text.length ? kept + text.slice(from) : kept.trimEnd();
  return rest.trim() === COMMAND ? "" : rest;
}

/** Without `%command%` the words are the game's arguments, so it goes in front of them. */
export function withCommand(text: string): LaunchOptions {
  if (text.includes(COMMAND)) return parseLaunchOptions(text);
  return parseLaunchOptions(text.trim() ? `${COMMAND} ${text.trimStart()}` : COMMAND);
}

/** Puts words, as typed, after the leading variables and before the wrappers. */
export function insertInFront(text: string, raw: string): string {
  const options = withCommand(text);
  const at = (options.wrappers[0] ?? options.command)?.start ?? 0;
  return splice(options.text, at, at, `${raw} `);
}

export function setVariable(text: string, name: string, value: string): string {
  const raw = `${name}=${quoted(value)}`;
  const present = parseLaunchOptions(text).variables.findLast((variable) => variable.name === name);
  if (!present) return insertInFront(text, raw);
  return present.value === value ? text : replaceWord(text, present.word, raw);
}

export function removeVariable(text: string, name: string): string {
  const words = parseLaunchOptions(text).variables.flatMap((variable) => (variable.name === name ? variable.word : []));
  return removeWords(text, words);
}

/** Sets one DLL's load order in WINEDLLOVERRIDES, beside the others. */
export function addDllOverride(text: string, dll: string, order = "n,b"): string {
  const name = dllName(dll);
  const present = parseLaunchOptions(text).variables.findLast((variable) => variable.name === "WINEDLLOVERRIDES");
  if (dllOverrides(present?.value ?? "").get(name) === order) return text;
  const entry = `${name}=${order}`;
  if (present?.word.expands) return replaceWord(text, present.word, present.word.raw + quoted(`;${entry}`));
  const others = (present?.value ?? "").split(";").flatMap((old) => {
    const [names = "", ...rest] = old.split("=");
    const kept = names.split(",").filter((other) => other && dllName(other) !== name);
    return kept.length > 0 ? [[kept.join(","), ...rest].join("=")] : [];
  });
  const value = [...others, entry].join(";");
  const raw = `WINEDLLOVERRIDES=${quoted(value) === value ? `"${value}"` : quoted(value)}`;
  return present ? replaceWord(text, present.word, raw) : insertInFront(text, raw);
}

/** Adds a wrapper with its flags, such as `gamescope -f --`, outside the others. One that is there already stays. */
export function addWrapper(text: string, wrapper: string): string {
  const name = splitWords(wrapper).words[0]?.value;
  const present = parseLaunchOptions(text).wrappers.some((word) => word.value === name);
  return present ? text : insertInFront(text, wrapper);
}

/** Adds the game's arguments, such as `-novid` or `+fps_max 60`, after the others, unless they are there already. */
export function addArgument(text: string, argument: string): string {
  const { command, args } = parseLaunchOptions(text);
  const joined = (words: readonly Word[]): string => `\0${words.map((word) => word.value.toLowerCase()).join("\0")}\0`;
  if (joined(args).includes(joined(splitWords(argument).words))) return text;
  const last = args.at(-1) ?? command;
  return last ? splice(text, last.end, last.end, ` ${argument}`) : `${argument} ${text}`.trim();
}
