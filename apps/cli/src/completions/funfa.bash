_funfa() {
  local typed=$2 words="@COMMANDS@" name quoted
  COMPREPLY=()
  case $3 in --log | --game-dir | apply) compopt -o default; return ;; esac
  [[ $typed == -* ]] && words="@FLAGS@"
  [[ $COMP_CWORD == 1 || $typed == -* ]] && COMPREPLY=($(compgen -W "$words" -- "$typed"))
  typed=${typed//\\/}
  # Names are read as lines and quoted, since `compgen -W` would run a "$(...)" in one.
  while IFS= read -r name; do
    [[ ${name,,} == "${typed,,}"* ]] || continue
    case ${COMP_WORDS[COMP_CWORD]} in
      \"*) quoted=$(printf %s "$name" | sed 's/["$`\\]/\\&/g; s/!/"\\!"/g') ;;
      \'*) quoted=$(printf %s "$name" | sed "s/'/'\\\\''/g") ;;
      *) printf -v quoted %q "$name" ;;
    esac
    COMPREPLY+=("$quoted")
  done < <(funfa completions games 2>/dev/null)
}
complete -F _funfa funfa
