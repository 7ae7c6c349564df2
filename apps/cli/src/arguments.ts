import { parseArgs } from "node:util";
import { FunfaError } from "@funfa/plan/error";
import {
  COMMAND_NAMES,
  COMMANDS,
  type CommandName,
  EVERY_COMMAND,
  FLAGS,
  type FlagName,
  type Flags,
  takesValue,
} from "./command-table.ts";

export interface Call {
  command: CommandName;
  /** False for `funfa "<game>"`, where `plan` is understood. */
  named: boolean;
  words: string[];
  flags: Flags;
}

const OPTIONS = Object.fromEntries(
  (Object.keys(FLAGS) as FlagName[]).map((name) => [
    name,
    { type: takesValue(name) ? ("string" as const) : ("boolean" as const), ...(name === "help" ? { short: "h" } : {}) },
  ]),
);

/** Launch options start with a dash, so a subject such as `-novid` is moved behind a `--`. */
function withDashedSubject(args: string[]): string[] {
  const at = args.indexOf("permissions") + 3;
  const subject = at > 2 && args[at - 2] === "check" && !args[at - 1]?.startsWith("-") ? args[at] : undefined;
  if (!subject?.startsWith("-") || args.includes("--") || subject === "-h") return args;
  const isOwnFlag = Object.hasOwn(FLAGS, subject.slice(2).split("=")[0] ?? "");
  return isOwnFlag ? args : [...args.toSpliced(at, 1), "--", subject];
}

export function parseCall(args: string[]): Call {
  const { tokens, positionals } = parseArgs({
    args: withDashedSubject(args),
    options: OPTIONS,
    strict: false,
    allowPositionals: true,
    tokens: true,
  });
  const commandAt = (at: number): CommandName | undefined => COMMAND_NAMES.find((name) => name === positionals[at]);
  // `funfa help wanted` names a game.
  const asksForHelp = positionals[0] === "help" && positionals.length === (commandAt(1) ? 2 : 1);
  const named = commandAt(asksForHelp ? 1 : 0);
  const command = named ?? "plan";
  const misuse = (message: string): FunfaError =>
    new FunfaError("usage", message, { next: `\`funfa ${named ? `${named} ` : ""}--help\` shows the usage.` });

  const known: string[] = [...COMMANDS[command].flags, ...EVERY_COMMAND];
  const flags: Record<string, string | true> = asksForHelp ? { help: true } : {};
  for (const token of tokens) {
    if (token.kind !== "option") continue;
    if (!known.includes(token.name)) throw misuse(`funfa ${command} has no option ${token.rawName}.`);
    const wantsValue = takesValue(token.name as FlagName);
    // Taking "--dry-run" as the text of --problem would turn a dry run into a real one.
    const swallowedFlag = !token.inlineValue && /^--\S*$/.test(token.value ?? "");
    if (wantsValue && (token.value === undefined || swallowedFlag)) throw misuse(`${token.rawName} needs a value.`);
    if (!wantsValue && token.value !== undefined) throw misuse(`${token.rawName} takes no value.`);
    flags[token.name] = token.value ?? true;
  }

  const words = positionals.slice(named ? 1 : 0);
  const [fewest, most] = COMMANDS[command].words;
  if (!flags.help && !flags.version && (words.length < fewest || words.length > most)) {
    throw misuse(`Usage: funfa ${command} ${COMMANDS[command].operands}`.trim());
  }
  return { command, named: named !== undefined, words, flags };
}
