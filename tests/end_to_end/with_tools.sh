#!/usr/bin/env bash
# with_tools.sh browser|promtool|gdb BIN: what other people's programs make of a run.
tally=$(readlink -f "$2")/edition1
# shellcheck source=tests/support/script.sh
source "$(dirname "${BASH_SOURCE[0]}")/../support/script.sh"
cp tests/end_to_end/probe.html "$work"
cd "$work"
echo 4 >start

# expect FILE TEXT
expect() {
  grep -q -F -e "$2" "$1" || { cat "$1"; echo "There is no '$2' in that."; exit 1; }
}

# Opens page.html, and writes what probe.html finds in it to the file `seen`.
browse() {
  local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update --allow-file-access-from-files)
  (($(id -u) != 0)) || flags+=(--no-sandbox)
  timeout 120 chromium "${flags[@]}" --user-data-dir="$work/profile" --window-size=1300,900 \
    --dump-dom "file://$work/probe.html" >seen 2>browser.log
}

with_browser() {
  "$tally" run start --steps 100000 --workers 3 --processes 2 --fault kill:1@60000 \
    --checkpoint-every 5000 --name long -o out.tsv
  "$tally" report long -o page.html
  (($(stat -c %s page.html) < 1000000)) || { echo "The page is over 1 MB."; exit 1; }
  browse
  expect seen "drawn: checkpoint compute exchange failure load replay wait write;"
  expect seen "plots: 6; zoom: 25; foreign elements: 0; page too wide: false; few elements: true;"

  if "$tally" run start --bug throw --workers 3 --name '"><img src=x>' -o out.tsv; then exit 1; fi
  "$tally" report '"><img src=x>' -o page.html
  browse
  expect seen "foreign elements: 0; page too wide: false;"
  expect seen "error: worker 1 failed in superstep 7: &lt;/pre&gt;&lt;script&gt;alert(1)"
}

with_promtool() {
  touch hold
  "$tally" run start --workers 3 --metrics 0 -o out.tsv 2>messages &
  # By its job, as the pid of a run that has ended may be another's.
  trap 'kill -KILL %1 2>/dev/null || true; rm -rf "$work"' EXIT
  for _ in {1..600}; do
    sleep 0.1
    curl -s --noproxy '*' "$(grep -o 'http://127.0.0.1:[0-9]*/metrics' messages)" >scraped || continue
    if grep -q '^understudy_superstep 5$' scraped && grep -q heartbeat_age scraped; then break; fi
  done
  expect scraped 'understudy_job_figure{name="heard"}'
  promtool check metrics <scraped
  rm hold
  wait $!
}

with_gdb() {
  if "$tally" run start --bug crash --workers 3 --name bug -o out.tsv; then exit 1; fi
  gdb -nx -batch -iex 'set debuginfod enabled off' -ex run -ex backtrace \
    --args "$tally" replay bug --worker 1 >seen 2>&1
  expect seen SIGSEGV
  expect seen strike
}

"with_$1"
