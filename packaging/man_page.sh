#!/usr/bin/env bash
# man_page.sh PROGRAM FILE: writes understudy.1.in to FILE, with the program's --help in its gaps.
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
program=$1
# shellcheck source=packaging/completion.sh
source "$here/completion.sh"

# listed TITLE WORD...: the names in that list of the command's --help.
listed() { "$program" "${@:2}" --help | _understudy_listed "$1"; }

# section TITLE GROUP WORD...
section() { "$program" "${@:3}" --help | awk -v title="$1" -v only="$2" -f "$here/man_page.awk"; }

commands() {
  local command kind
  for command in $(listed Commands); do
    section "$command" "" "$command"
    for kind in $(listed Kinds "$command"); do section "$command $kind" "" "$command" "$kind"; done
  done
}

jobs() {
  local job
  for job in $(listed Jobs); do section "$job" "The job:" run "$job"; done
}

version=$("$program" --version)
while IFS= read -r line; do
  case $line in
    @COMMANDS@) commands ;;
    @JOBS@) jobs ;;
    *) printf '%s\n' "${line/@VERSION@/$version}" ;;
  esac
done <"$here/understudy.1.in" >"$2.draft"
mv "$2.draft" "$2"
