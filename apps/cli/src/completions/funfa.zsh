#compdef funfa
_funfa() {
  case $words[CURRENT-1] in --log | --game-dir | apply) _files; return ;; esac
  if [[ $PREFIX == -* ]]; then compadd -- @FLAGS@; return; fi
  (( CURRENT == 2 )) && compadd -- @COMMANDS@
  compadd -M 'm:{a-z}={A-Z}' -- ${(f)"$(funfa completions games 2>/dev/null)"}
}
if [[ $funcstack[1] == _funfa ]]; then _funfa; else compdef _funfa funfa; fi
