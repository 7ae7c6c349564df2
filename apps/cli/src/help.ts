import { COMMAND_NAMES, COMMANDS, type CommandName, EVERY_COMMAND, FLAGS, type FlagName } from "./command-table.ts";

const COLUMN = 22;

const row = (left: string, right: string): string =>
  left.length < COLUMN ? `  ${left.padEnd(COLUMN)}${right}` : `  ${left}\n  ${" ".repeat(COLUMN)}${right}`;

function flagRow(name: FlagName): string {
  const flag = FLAGS[name];
  return row(`--${name}${"value" in flag ? ` ${flag.value}` : ""}`, flag.about);
}

export function helpText(command: CommandName | null): string {
  const options = ["Options:", ...[...COMMANDS[command ?? "plan"].flags, ...EVERY_COMMAND].map(flagRow)];
  if (command) {
    const { operands, about } = COMMANDS[command];
    return [`Usage: funfa ${command} ${operands}`.trim(), `  ${about}`, "", ...options].join("\n");
  }
  return [
    "funfa gets a game running on Linux or a Steam Deck.",
    "",
    "Usage:",
    row('funfa "<game>"', "look into a game: a name, a loose spelling or an id"),
    row("funfa", "pick a game from a list"),
    "",
    "Commands:",
    ...COMMAND_NAMES.map((name) => row(`${name} ${COMMANDS[name].operands}`, COMMANDS[name].about)),
    "",
    ...options,
  ].join("\n");
}
