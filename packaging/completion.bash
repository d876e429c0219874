# shellcheck shell=bash
# Completes the commands and flags of allot, allot-agent and allot-aggregator from their --help.

# _allot_words PROGRAM WORD...: what may stand for the last word, which may be empty.
_allot_words() {
  local program=$1 last=${*: -1} word words=("${@:2:$#-2}") path=() help top
  top=$("$program" --help) || return
  help=$top
  for word in "${words[@]}"; do
    if sed -n '/^Subcommands:/,$s/^  \([a-z-]\+\(, [a-z-]\+\)*\).*/\1/p' <<<"$help" | tr -s ', ' '\n' | grep -qxF -e "$word"; then
      path+=("$word")
      help=$("$program" "${path[@]}" --help)
    fi
  done
  if [[ ${word:-} == -o || ${word:-} == --output ]]; then
    printf '%s\n' table json csv
    [[ ${path[0]:-} != place ]] || echo markdown
  elif [[ $last == -* ]]; then
    awk '/^  -/ { print $1 }' <<<"$top"$'\n'"$help" | tr , '\n' | grep -e '^--' | sort -u
  elif ! awk -v flag=",${word:-}," '/^  -/ && $2 == "VALUE" && index("," $1 ",", flag) { found = 1 } END { exit !found }' \
    <<<"$top"$'\n'"$help"; then
    sed -n '/^Subcommands:/,$s/^  \([a-z-]\+\).*/\1/p' <<<"$help"
  fi | awk -v start="$last" 'start == "" || index($0, start) == 1'
}

_allot() { mapfile -t COMPREPLY < <(_allot_words "${COMP_WORDS[@]:0:COMP_CWORD+1}" 2>/dev/null); }

complete -o default -F _allot allot allot-agent allot-aggregator
