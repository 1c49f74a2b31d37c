#!/usr/bin/env bash
# resume.sh BIN_FOLDER: what earlier releases have stored still opens, replays and resumes.
# shellcheck source=tests/support/script.sh
source "$(dirname "${BASH_SOURCE[0]}")/../support/script.sh"
bin=$1

# Another build may round otherwise.
same_rows() {
  awk 'NR == FNR { line[++lines] = $0; next }
       { if (split(line[++read], cell) != NF) exit 1
         for (i = 1; i <= NF; ++i) {
           if (cell[i] != $i && !($i ~ /^[-0-9]/ && (cell[i] - $i) ^ 2 < 1e-16 * $i ^ 2)) exit 1
         } }
       END { if (lines == 0 || read != lines) exit 1 }' "$1" "$2"
}

for archive in "$PWD"/tests/stored/*.tar.gz; do
  rm -rf "${work:?}"/*
  tar --extract --no-same-owner --file "$archive" -C "$work"
  for run in "$work"/runs/*; do
    name=${run##*/}
    program=$bin/$(<"$run/program")
    exits 0 "^state  *failed" "$program" status "$name"
    exits 0 "failed.* fatal:1@" "$program" logs "$name"
    exits 0 "<h2>Timeline</h2>" "$program" report "$name"
    # A run such as wcc-2 failed in that superstep of release 1.0, whose work is now done in
    # collectives. It resumes, but its log has no collectives to replay.
    if [[ $name != *-[0-9] ]] && grep -q "fatal:1@[0-9]" "$work/said"; then
      exits 0 "restored the checkpoint" "$program" replay "$run/run" --worker 1
    fi
    exits 0 "resuming from the checkpoint" "$program" resume "$run/run" -o "$run/result" \
      --keep-final < <(cat "$run/input")
    # The engine's types are stored under tags, so that they can be renamed.
    newest=$(find "$run/run/manifests" -name '*.manifest' | sort -V | tail -n 1)
    exits 0 "with values of" cat "$newest"
    exits 1 "^0$" grep -c -a -E "understudy::(detail|engine)" "$newest"
    same_rows "$run/expected" "$run/result"
    exits 0 "^resumed  *1 time" "$program" status "$name"
  done
done
