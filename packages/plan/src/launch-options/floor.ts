import type { Machine } from "../machine.ts";
import { argumentGroups, whyNotPlain } from "./arguments.ts";
import { mend } from "./mend.ts";
import { type LaunchOptions, parseLaunchOptions, type Variable } from "./parse.ts";
import { VARIABLES } from "./variables.ts";
import { asTyped, COMMAND, LONGEST_OPTIONS } from "./words.ts";
import { programState, readWrappers, WRAPPERS, type WrapperUse } from "./wrappers.ts";

const SHELL_WORD = /^(?:eval|exec|command|source|\.)$/;
const HIDDEN = /[^\P{Cc}\t]|[\p{Cf}\p{Zl}\p{Zp}\p{Cs}]/gu;

/** The shell code around the game's command. Its parts give one another meaning, so it stays whole or goes whole. */
function ownCode(options: LaunchOptions): string {
  const { lead, command, args, tail } = options;
  // After a word that only holds %command%, as in `line="%command%"`, one more word can be a command.
  const parts = [
    lead,
    readWrappers(options).foreign,
    command && command.raw !== COMMAND ? [command, ...args] : [],
    tail,
  ];
  return parts.some((part) => part.length > 0) ? parts.map(asTyped).join("\0") : "";
}

function checkCode(next: LaunchOptions, had: LaunchOptions): string[] {
  const code = ownCode(next);
  if (!code || code === ownCode(had)) return [];
  const names = [...WRAPPERS].flatMap(([name, { decky }]) => (decky ? [] : name)).join(", ");
  return [
    `"${code.replaceAll("\0", " ").trim()}" is shell code or a program that the player's options do not hold in just ` +
      `that form. Write known variables, then known wrappers with their listed flags (${names}), then ${COMMAND}, then ` +
      "plain arguments. Keep the player's own commands exactly as typed, after anything that you add. To start " +
      "another program, use set_executable.",
  ];
}

const isLeading = ({ word }: Variable, { wrappers }: LaunchOptions): boolean =>
  word.start < (wrappers[0]?.start ?? Number.POSITIVE_INFINITY);

/** After `env` the shell splits what a value expands to, and the second part would be run. So the place counts too. */
const variableKey = (variable: Variable, options: LaunchOptions): string =>
  variable.word.expands ? `${isLeading(variable, options)}\0${variable.word.raw}` : variable.word.value;

/** Whether a variable that a slip keeps from the game may be put into effect as the player typed it. */
function mayWake({ name, value, word }: Variable): boolean {
  const known = VARIABLES.get(name);
  if (!known) return !word.expands && name !== "PATH" && /^[\w,=+-]*$|^[\d.]+$/.test(value);
  return !known.runsCode && !/[$`]|%command%|exec/.test(value);
}

/** The player's own list may be kept and added to, even where an item of it is not of the type. */
function addedItems({ name, value }: Variable, own: readonly Variable[]): string {
  const separator = name === "WINEDLLOVERRIDES" || name === "DXVK_CONFIG" ? ";" : "";
  if (!separator) return value;
  const kept = new Set(
    own.flatMap((old) => (old.name === name && !old.word.expands ? old.value.split(separator) : [])),
  );
  const added = value.split(separator).filter((item) => !kept.has(item));
  return added.join(separator);
}

function checkVariables(next: LaunchOptions, had: LaunchOptions, meant: LaunchOptions): string[] {
  const woken = meant.variables.filter(mayWake);
  const own = new Set([
    ...had.variables.map((variable) => variableKey(variable, had)),
    ...woken.map((variable) => variableKey(variable, meant)),
  ]);
  return next.variables.flatMap((variable) => {
    if (own.has(variableKey(variable, next))) return [];
    const known = VARIABLES.get(variable.name);
    if (!known)
      return `funfa does not know the variable ${variable.name}, so a plan may not set it. Leave it out, and if it matters, name it in a manual step for the player to judge.`;
    const typed = known.value.accepts(addedItems(variable, [...had.variables, ...woken]));
    return typed && !variable.word.expands && !variable.value.includes("\n")
      ? []
      : `${variable.word.raw} is refused: ${variable.name} takes ${known.value.takes}.`;
  });
}

/** `D=/tmp/x sh -c 'rm -r $D/*'` does something else without its variable, or with it moved. */
function checkReferences(next: LaunchOptions, had: LaunchOptions): string[] {
  const used = new Set(Array.from(next.text.matchAll(/\$\{?(\w+)/g), ([, name]) => name));
  const isUsed = ({ name }: Variable): boolean => used.has(name);
  if (![...had.variables, ...next.variables].some(isUsed)) return [];
  const entangled = ({ variables }: LaunchOptions): string =>
    asTyped(variables.flatMap((variable) => (isUsed(variable) || variable.word.expands ? variable.word : [])));
  return entangled(next) === entangled(had)
    ? []
    : ["The player's options use the values of their own variables. Keep those variables as typed and in order."];
}

function checkWrappers(next: LaunchOptions, had: LaunchOptions, programs: Machine["programs"]): string[] {
  const own = readWrappers(had).known;
  const unlisted = (use: WrapperUse): string => asTyped(use.unlisted.flat());
  const { known, foreign } = readWrappers(next);
  if (known.length > own.length && SHELL_WORD.test(foreign[0]?.raw ?? ""))
    return [`No wrapper can start ${foreign[0]?.raw}, which is the shell's own word. Leave the wrapper out.`];
  return known.flatMap((use) => {
    const before = own.filter(({ name }) => name === use.name);
    if (use.wrapper.decky && before.length === 0 && programState(use.name, programs) === "missing")
      return `${use.name} belongs to a Decky plugin that is not installed here. Leave it out.`;
    if (use.open && !before.some(({ open }) => open)) return `End ${use.name}'s flags with --, before ${COMMAND}.`;
    if (!unlisted(use) || before.some((old) => unlisted(old) === unlisted(use))) return [];
    const listed = [...(use.wrapper.flags?.keys() ?? [])].join(" ");
    return `${use.name} may not be given ${unlisted(use)}. Its listed flags, each with a plain value, are: ${listed}.`;
  });
}

function checkArguments(next: LaunchOptions, had: LaunchOptions): string[] {
  const own = new Set(argumentGroups(had.args).map(asTyped));
  return argumentGroups(next.args).flatMap((group) => {
    if (own.has(asTyped(group))) return [];
    return group.flatMap((word) => {
      const why = whyNotPlain(word);
      return why ? `The argument ${word.raw} ${why}. Add only plain arguments, such as -novid or +fps_max 60.` : [];
    });
  });
}

/**
 * Why a plan may not turn the player's options, `had`, into `options`; empty when it may. Launch options are shell
 * code: what goes beyond the player's own must be of a known type, and the player's own keeps its place and quoting.
 */
export function checkFloor(options: string, had: string, programs: Machine["programs"]): string[] {
  if (options === had) return [];
  if (Math.max(options.length, had.length) > LONGEST_OPTIONS)
    return [`funfa changes no launch options longer than ${LONGEST_OPTIONS} characters.`];
  if (options.match(HIDDEN)?.some((hidden) => !had.includes(hidden)))
    return ["The options hold a line break or an invisible character. Write them as one line of plain text."];
  const [next, own] = [parseLaunchOptions(options), parseLaunchOptions(had)];
  if (next.unclosed !== null) return ["A quote or bracket in the options is never closed. Close it."];
  // What follows a last backslash, or a here-document, is read in another way than it is here.
  if (
    next.words.some(({ raw, type }) => (type === "word" ? /(?<!\\)(?:\\\\)*\\$|\$['[]/.test(raw) : raw.endsWith("<<")))
  )
    return ["The options hold shell syntax that funfa cannot follow. Describe the change in a manual step."];
  return [
    ...checkCode(next, own),
    ...checkVariables(next, own, mend(had).options),
    ...checkReferences(next, own),
    ...checkWrappers(next, own, programs),
    ...checkArguments(next, own),
  ];
}
