# shellcheck shell=bash
# Completion for Bash. It reads the program's --help, so it serves any program of jobs:
#
#     complete -o default -F _understudy my_job

# The first word of each line in the lists of commands, jobs and kinds.
_understudy_listed() {
  awk -v title="$1" '/^[^ ]/ { within = $0 ~ "^(" title "):$"; next } within && NF { print $1 }'
}

_understudy_options() {
  awk '/^  -/ { gsub(",", "\n", $1); print $1 }'
}

# The lower-case words of an option's value, as in "--device auto|cpu|cuda".
_understudy_values() {
  awk -v option="$1" '$1 == option && $2 ~ /\|/ {
    count = split($2, words, /[|,]/)
    for (i = 1; i <= count; ++i) if (words[i] ~ /^[a-z][a-z-]*$/) print words[i]
  }'
}

_understudy() {
  local typed=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
  local command=("${COMP_WORDS[0]/#\~/$HOME}") help choices="" word
  ((COMP_CWORD < 2)) || command+=("${COMP_WORDS[1]}")
  help=$("${command[@]}" --help 2>/dev/null)
  if ((COMP_CWORD > 2)) && _understudy_listed 'Jobs|Kinds' <<<"$help" | grep -qxF -- "${COMP_WORDS[2]}"; then
    help=$("${command[@]}" "${COMP_WORDS[2]}" --help 2>/dev/null)
  fi
  if ((COMP_CWORD == 1)); then
    choices="$(_understudy_listed Commands <<<"$help") --help --version"
  elif [[ $typed == -* ]]; then
    choices=$(_understudy_options <<<"$help")
  elif [[ $before == -* ]]; then
    choices=$(_understudy_values "$before" <<<"$help")
  elif ((COMP_CWORD == 2)) && [[ $help == *"RUN RUN"* ]]; then
    choices=$("${command[0]}" runs 2>/dev/null | awk 'NR > 1 { print $1 }')
  elif ((COMP_CWORD == 2)); then
    choices=$(_understudy_listed 'Jobs|Kinds' <<<"$help")
  fi
  # Not compgen, which would expand them. With no match, Bash offers the names of files.
  COMPREPLY=()
  while read -r word; do
    [[ -z $word || $word != "$typed"* ]] || COMPREPLY+=("$word")
  done <<<"${choices// /$'\n'}"
}

complete -o default -F _understudy understudy
