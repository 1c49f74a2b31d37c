#!/usr/bin/env bash
# docs.sh CHECK BIN: holds README.md and docs/ against the sources, and the programs in the folder
# BIN. Each check then shows that it fails on pages with mistakes.
bin=$(readlink -f "$2")
# shellcheck source=tests/support/script.sh
source "$(dirname "${BASH_SOURCE[0]}")/../support/script.sh"
set +x
# shellcheck source=packaging/completion.sh
source packaging/completion.sh
shopt -s nullglob
export PATH=$bin:$PATH
unset XDG_{CONFIG,DATA,STATE}_HOME

# Those of cmake, ctest, gdb, iconv, srun, nvcc, aws and libgrape-lite, and of from_code, which has no --help.
foreign_options=(--build --install --prefix --test-dir --args --list --opt --n --pty --mem
  --expt-relaxed-constexpr --profile)

# lay_out FOLDER: the files that the pages speak of as the reader's own.
lay_out() {
  mkdir -p "$1/examples"
  cp -r examples/data "$1/examples"
  cp examples/data/kronecker.txt "$1/graph.txt"
  head -n 100 "$1/graph.txt" >"$1/small.txt"
  tr ' ' '\t' <"$1/graph.txt" | gzip >"$1/crawl.tsv.gz"
  printf 'from;to;distance\n1;2;0,75\n2;3;1,5\n' >"$1/roads.csv"
  printf '1 2 0.75\n2 3 1.5\n' >"$1/roads.txt"
  printf '%s\n' sender,receiver ann,bob bob,cy cy,di di,ann ann,cy | gzip >"$1/calls.csv.gz"
  awk 'BEGIN { print "x,y,species" } { print $1 "," $2 ",kind" NR % 3 }' "$1/small.txt" >"$1/iris.csv"
  awk '{ print NR % 2 "," $1 "," $2 }' "$1/small.txt" >"$1/wdbc.csv"
}

# is_among SHOWN PRINTED: the lines of one file are in the other, in order. `...` stands for more.
is_among() {
  awk 'BEGIN { count = found = 0 }
       FILENAME == ARGV[1] { if ($0 !~ /^ *\.\.\.$/) shown[count++] = $0; next }
       found < count && $0 "" == shown[found] { ++found }
       END { if (found < count) print "It did not print: " shown[found]; exit found < count }' "$@"
}

# The blocks of one page run in its order, and share a folder, which is also their home.
check_blocks() {
  local scripts script name folder failed=0
  scripts=$(mktemp -d -p "$work")
  awk -v scripts="$scripts" -f tests/docs/blocks.awk "$@" || failed=1
  for script in "$scripts"/*.sh; do
    name=$(basename "$script" .sh)
    folder=$scripts/${name%.*}
    [[ -d $folder ]] || lay_out "$folder"
    if env -C "$folder" HOME="$folder" UNDERSTUDY_HOME="$folder/state" \
      bash -euo pipefail "$script" </dev/null >"$work/printed" 2>&1 &&
      { [[ ! -f ${script%.sh}.shown ]] || is_among "${script%.sh}.shown" "$work/printed"; }; then
      echo "${name%.*}:$((10#${name##*.})): ran"
    else
      echo "${name%.*}:$((10#${name##*.})): these commands failed"
      cat "$script" "$work/printed"
      failed=1
    fi
  done
  return $failed
}

# listed HEADING COMMAND...: the names under that heading of the command's --help.
listed() { "${@:2}" --help | _understudy_listed "$1"; }

all_help() {
  local name source
  understudy --help
  understudy_benchmark --help
  ./dev help
  for name in $(listed Commands understudy); do understudy "$name" --help; done
  for name in $(listed Kinds understudy generate); do understudy generate "$name" --help; done
  for name in $(listed Jobs understudy); do
    understudy run "$name" --help
    understudy bench "$name" --help
  done
  while read -r source; do
    "$(basename "$source" .cpp)" run --help
  done < <(grep -l 'understudy::main<' examples/*.cpp)
}

options_in() { grep -oE '(^|[^a-z#-])--[a-z][a-z0-9-]*' "$@" | sed -E 's/[^:]?(--[a-z0-9-]*)$/ \1/'; }

check_options() {
  if [[ ! -f $work/options ]]; then
    { all_help && echo "${foreign_options[*]}"; } | options_in >"$work/options"
  fi
  options_in -Hn "$@" | awk 'FILENAME == ARGV[1] { known[$1]; next }
    !($2 in known) { print $1 " no --help has " $2; failed = 1 } END { exit failed }' "$work/options" -
}

check_links() { awk -f tests/docs/links.awk "$@"; }

check_messages() {
  local sources
  mapfile -t sources < <(find actors base cli cmake formats graph include jobs kernels messages \
    packaging persistence reports runs scripts storage supervision -type f)
  awk -f tests/docs/messages.awk "${sources[@]}" "$@"
}

# refuses CHECK FINDING LINE...: a page of these lines fails the check, with that finding. In them,
# ~ stands for a backquote.
refuses() {
  printf '%s\n' "${@:3}" | tr '~' '`' >"$work/wrong.md"
  if ! "check_$1" "$work/wrong.md" >"$work/findings" && grep -qF -- "$2" "$work/findings"; then
    return 0
  fi
  echo "The check of $1 did not find '$2' in:"
  cat "$work/wrong.md" "$work/findings"
  exit 1
}

mistakes_in_blocks() {
  refuses blocks 'commands failed' '~~~sh' 'understudy run pagerang graph.txt' 'true' '~~~'
  refuses blocks 'commands failed' '<!-- not run: -->' '~~~sh' 'false' '~~~'
  refuses blocks 'commands failed' '<!-- not run: it builds -->' '~~~sh' './dev run pagerang' '~~~'
  refuses blocks 'did not print: 1' '~~~console' '$ echo 1.0' '1' '~~~'
  refuses blocks 'no longer in' '<!-- from: examples/first_job.cpp -->' '~~~cpp' 'step.stop();' '~~~'
  refuses blocks 'does not read' '<!-- run by: tests/python/support.py -->' '~~~python' 'x' '~~~'
  refuses blocks 'names no file' '<!-- not run: it is short -->' '~~~cpp' 'step.halt();' '~~~'
  refuses blocks 'say what this block is' '~~~' 'understudy runs' '~~~'
  refuses blocks 'a block with commands' '~~~text' '$ understudy runs' '~~~'
  refuses blocks 'between fences' 'Type:' '' '    understudy runs'
  refuses blocks 'never ends' '~~~sh' 'false'
}

mistakes_in_options() { refuses options 'no --help has --work' 'Give ~--workers 2~ or ~--work 2~.'; }

mistakes_in_links() {
  refuses links 'no file gone.md' '[Here](wrong.md), and [there](gone.md).'
  refuses links 'no heading #two' '# One' '[Here](#one), and [there](#two).'
}

mistakes_in_messages() {
  refuses messages 'no source has' '| message |' '|---|' '| ~there is no job … the tasks are~ |'
}

"check_$1" ./*.md docs/*.md
"mistakes_in_$1"
