import { basename } from "node:path";
import type { Command, CommandArgument, SyntaxNode } from "unbash";
import { type Subject, textSubject } from "./subject.ts";
import { hasWildcard } from "./wildcard.ts";

export const LONGEST_LINE = 32_768;
const DEEPEST_SHELL = 4;
const MOST_WRAPPED_WORDS = 16;

const words = (text: string): Set<string> => new Set(text.split(/\s+/));

const SHELLS = words("sh bash dash zsh ksh ash rbash");
/** Programs and built-ins that run a command given in their arguments. */
const WRAPPERS = words(`env sudo doas pkexec su runuser xargs timeout nice ionice nohup setsid stdbuf command builtin
  exec eval source . trap alias time watch strace ltrace chroot unshare nsenter flock script parallel busybox taskset
  chrt prlimit setarch setpriv bwrap fish csh tcsh`);
const FIND_ACTIONS = words("-exec -execdir -ok -okdir");
const INTERPRETERS = words(`python pypy perl ruby node nodejs bun deno php lua luajit tclsh awk gawk mawk sed make gdb
  git npm npx pip wine pwsh java dotnet mono sqlite find vi vim ex ed`);
/** Their first argument says what they do. */
const HAS_SUBCOMMANDS = words("flatpak snap systemctl pacman apt dnf rpm-ostree steamos-readonly 7z");

const program = (word: string): string => basename(word).replace(/(?<=[a-z])[\d.]+$/, "");

/** A word whose value is known without running anything. */
function isLiteral(node: CommandArgument): boolean {
  const plain = (part: { type: string; parts?: readonly { type: string }[] }): boolean =>
    part.type === "DoubleQuoted" ? (part.parts ?? []).every(plain) : /^Literal$|Quoted$/.test(part.type);
  return node.type === "Word" && (node.parts ?? []).every(plain);
}

/** The commands that a wrapper may be running: its flags are unknown, so each later word may start one. */
function wrapped(argv: readonly string[]): string[] | null {
  const name = program(argv[0] ?? "");
  const from = name === "find" ? argv.findIndex((word) => FIND_ACTIONS.has(word)) : 0;
  if (name === "find" ? from < 0 : !WRAPPERS.has(name) && !SHELLS.has(name)) return null;
  const rest = argv.slice(from + 1);
  return rest.slice(0, MOST_WRAPPED_WORDS).flatMap((_, index) => spellings(rest.slice(index)));
}

const spellings = ([first = "", ...rest]: readonly string[]): string[] =>
  [first, basename(first)].map((name) => [name, ...rest].join(" "));

function alwaysFor([first = "", second]: readonly string[]): string | null {
  const start = HAS_SUBCOMMANDS.has(program(first)) ? [first, second ?? "*"] : [first];
  if (INTERPRETERS.has(program(first)) || start.some((word) => hasWildcard(word) || /^$|\s/.test(word))) return null;
  return `${start.join(" ")} *`;
}

interface Context {
  home: string;
  depth: number;
}

/** `literal` says which words are known; `variables` are the assignments in front. */
function commandSubjects(
  argv: readonly string[],
  literal: boolean[],
  variables: string[],
  context: Context,
): Subject[] {
  const inner = wrapped(argv);
  const subject = textSubject([...variables, ...argv].join(" "), context.home, [...spellings(argv), ...(inner ?? [])]);
  const script = SHELLS.has(program(argv[0] ?? "")) && /^-[a-z]{0,4}c$/.test(argv[1] ?? "") ? argv[2] : undefined;
  if (script !== undefined && !/^[-+]/.test(script) && literal[0] && literal[2])
    return [{ ...subject, always: null }, ...lineSubjects(script, { ...context, depth: context.depth + 1 })];
  if (inner || literal[0] === false) return [{ ...subject, always: null, doubt: "hidden" }];
  return [{ ...subject, always: variables.length > 0 ? null : alwaysFor(argv) }];
}

function parsedSubjects(command: Command, context: Context): Subject[] {
  const nodes = command.name ? [command.name, ...command.args] : [];
  const argv = nodes.map((node) => (node.type === "Word" ? node.value : node.text));
  const variables = command.prefix.flatMap((node) => (node.type === "Assignment" ? [node.text] : []));
  return commandSubjects(argv, nodes.map(isLiteral), variables, context);
}

function lineSubjects(line: string, context: Context): Subject[] {
  const whole: Subject = { ...textSubject(line, context.home), always: null };
  if (context.depth > DEEPEST_SHELL) return [{ ...whole, doubt: "unparsable" }];
  // Loaded here because most runs judge no shell line, and with `require` because judging is synchronous.
  const { parse, forEachChild }: typeof import("unbash") = require("unbash");
  const subjects: Subject[] = [];
  const pending: SyntaxNode[] = [parse(line)];
  let broken = false;
  for (const node of pending) {
    if (node.type === "Script" && node.errors?.length) broken = true;
    if ((node.type === "CommandExpansion" || node.type === "ProcessSubstitution") && !node.script) broken = true;
    if (node.type === "Command") subjects.push(...parsedSubjects(node, context));
    forEachChild(node, (child) => pending.push(child));
  }
  if (broken) subjects.push({ ...whole, doubt: "unparsable" });
  return subjects.length > 0 ? subjects : [whole];
}

/** Every command of a shell line: in chains, pipes, substitutions, subshells, functions and `sh -c`. */
export const shellSubjects = (line: string, home: string): Subject[] => lineSubjects(line, { home, depth: 0 });

export const argvSubjects = (argv: readonly string[], home: string): Subject[] =>
  commandSubjects(argv, Array(argv.length).fill(true), [], { home, depth: 0 });
