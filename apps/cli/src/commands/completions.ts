import { FunfaError } from "@funfa/plan/error";
import { visibleLine } from "@funfa/plan/visible-text";
import { gameNames } from "@funfa/run/list";
import { COMMAND_NAMES, FLAGS } from "../command-table.ts";
import bash from "../completions/funfa.bash" with { type: "text" };
import zsh from "../completions/funfa.zsh" with { type: "text" };
import type { Handler } from "../main.ts";
import { places } from "../places.ts";
import { answer } from "../terminal/answer.ts";

const commands = COMMAND_NAMES.join(" ");
const flags = Object.keys(FLAGS)
  .map((flag) => `--${flag}`)
  .join(" ");

const filledIn = (script: string): string => script.replace("@COMMANDS@", commands).replace("@FLAGS@", flags);

const FISH = [
  "complete -c funfa -n 'not __fish_seen_subcommand_from apply' -f -a '(funfa completions games 2>/dev/null)'",
  `complete -c funfa -n __fish_use_subcommand -a '${commands}'`,
  ...Object.entries(FLAGS).map(([name, flag]) => `complete -c funfa -l ${name}${"value" in flag ? " -rF" : ""}`),
].join("\n");

const TEXTS = new Map<string, () => string>([
  ["bash", () => filledIn(bash)],
  ["zsh", () => filledIn(zsh)],
  ["fish", () => FISH],
  ["games", () => gameNames(places).map(visibleLine).join("\n")],
]);

export const completions: Handler = (call) => {
  const text = TEXTS.get(call.words[0] ?? "")?.();
  if (text === undefined) throw new FunfaError("usage", "Usage: funfa completions bash|zsh|fish");
  answer(call, { text }, (page) => page.verbatim(text));
  return 0;
};
