# shellcheck shell=bash
# The start of a test script. It goes on in the top folder, and `work` is its own.
set -euo pipefail
export LC_ALL=C
cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export UNDERSTUDY_HOME=$work/home
set -x

# exits STATUS TEXT COMMAND...: the command ends so, and says so.
exits() {
  local status=0
  "${@:3}" >"$work/said" 2>&1 || status=$?
  cat "$work/said"
  ((status == $1))
  grep -q -- "$2" "$work/said"
}
