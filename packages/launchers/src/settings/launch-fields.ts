import { parseLaunchOptions } from "@funfa/plan/launch-options/parse";
import { COMMAND, quoted, splitWords } from "@funfa/plan/launch-options/words";
import { expandHome } from "@funfa/plan/places";

/** Launch options as Heroic and Lutris hold them: in separate fields, with no shell to read them. */
export interface LaunchFields {
  env: Map<string, string>;
  wrappers: string[];
  args: string[];
}

/** A variable under any other name cannot be written in launch options, and is left alone. */
export const isVariableName = (name: string): boolean => /^[A-Za-z_]\w*$/.test(name);

/** Splits a field as these launchers do: quotes and backslashes count, and nothing else is special. */
export function splitField(text: string): string[] {
  const special = /"(?:[^"\\]|\\.)*"?|'[^']*'?|\\.|[;&|<>()#$`]|\n/gs;
  const inert = text.replace(special, (token) => (token === "\n" ? " " : /^["'\\]/.test(token) ? token : `\\${token}`));
  return splitWords(inert).words.map(({ value }) => value);
}

const word = (value: string): string => {
  const [, flag = "", rest = value] = /^(-[\w-]+=)(.+)$/s.exec(value) ?? [];
  return flag + quoted(rest);
};

export const joinField = (words: readonly string[]): string => words.map(word).join(" ");

export function optionsFrom({ env, wrappers, args }: LaunchFields): string {
  // Lutris sorts its keys when it saves, so their order can carry no meaning.
  const names = [...env.keys()].filter(isVariableName).sort();
  const variables = names.map((name) => `${name}=${env.get(name) ? quoted(env.get(name) ?? "") : ""}`);
  const options = [...variables, joinField(wrappers), COMMAND, joinField(args)].filter(Boolean).join(" ");
  return options === COMMAND ? "" : options;
}

/** Null for options that need a shell. Of what a shell would expand, only the home folder can be carried over. */
export function fieldsFrom(options: string, home: string): LaunchFields | null {
  const { unclosed, lead, variables, wrappers, command, args, tail } = parseLaunchOptions(options);
  if (unclosed !== null || lead.length + tail.length > 0 || (command && command.raw !== COMMAND)) return null;
  const leading = variables.filter((variable) => !wrappers.includes(variable.word));
  let needsShell = false;
  const plain = (value: string, expands: boolean): string => {
    const expanded = expands ? expandHome(value, home) : value;
    needsShell ||= expands && /[$`]/.test(expanded);
    return expanded;
  };
  const fields = {
    env: new Map(leading.map(({ name, value, word }) => [name, plain(value, word.expands)])),
    wrappers: wrappers.map(({ value, expands }) => plain(value, expands)),
    args: args.map(({ value, expands }) => plain(value, expands)),
  };
  return needsShell ? null : fields;
}
