import { FunfaError } from "@funfa/plan/error";
import { visibleLine } from "@funfa/plan/visible-text";
import { gameNames } from "@funfa/run/list";
import { COMMAND_NAMES, FLAGS } from "../command-table.ts";
import type { Handler } from "../main.ts";
import { places } from "../places.ts";
import { answer } from "../terminal/answer.ts";

const commands = COMMAND_NAMES.join(" ");
const flags = Object.keys(FLAGS)
  .map((flag) => `--${flag}`)
  .join(" ");

// Names are read as lines and quoted. `compgen -W` would run a "$(...)" in a game's name.
const BASH = String.raw`_funfa() {
  local typed=$2 words="${commands}" name quoted
  COMPREPLY=()
  case $3 in --log | --game-dir | apply) compopt -o default; return ;; esac
  [[ $typed == -* ]] && words="${flags}"
  [[ $COMP_CWORD == 1 || $typed == -* ]] && COMPREPLY=($(compgen -W "$words" -- "$typed"))
  typed=${"$"}{typed//\\/}
  while IFS= read -r name; do
    [[ ${"$"}{name,,} == "${"$"}{typed,,}"* ]] || continue
    case ${"$"}{COMP_WORDS[COMP_CWORD]} in
      \"*) quoted=$(printf %s "$name" | sed 's/["$\x60\\]/\\&/g') ;;
      \'*) quoted=$(printf %s "$name" | sed "s/'/'\\\\''/g") ;;
      *) printf -v quoted %q "$name" ;;
    esac
    COMPREPLY+=("$quoted")
  done < <(funfa completions games 2>/dev/null)
}
complete -F _funfa funfa`;

const ZSH = `#compdef funfa
_funfa() {
  case $words[CURRENT-1] in --log | --game-dir | apply) _files; return ;; esac
  if [[ $PREFIX == -* ]]; then compadd -- ${flags}; return; fi
  (( CURRENT == 2 )) && compadd -- ${commands}
  compadd -M 'm:{a-z}={A-Z}' -- \${(f)"$(funfa completions games 2>/dev/null)"}
}
if [[ $funcstack[1] == _funfa ]]; then _funfa; else compdef _funfa funfa; fi`;

const FISH = [
  "complete -c funfa -n 'not __fish_seen_subcommand_from apply' -f -a '(funfa completions games 2>/dev/null)'",
  `complete -c funfa -n __fish_use_subcommand -a '${commands}'`,
  ...Object.entries(FLAGS).map(([name, flag]) => `complete -c funfa -l ${name}${"value" in flag ? " -rF" : ""}`),
].join("\n");

const TEXTS = new Map<string, () => string>([
  ["bash", () => BASH],
  ["zsh", () => ZSH],
  ["fish", () => FISH],
  ["games", () => gameNames(places).map(visibleLine).join("\n")],
]);

export const completions: Handler = (call) => {
  const text = TEXTS.get(call.words[0] ?? "")?.();
  if (text === undefined) throw new FunfaError("usage", "Usage: funfa completions bash|zsh|fish");
  answer(call, { text }, (page) => page.verbatim(text));
  return 0;
};
