#!/usr/bin/env bash
# answers.sh CASE [ARGS...]: runs one example as a user does, and checks what it gives.
# shellcheck source=tests/support/script.sh
source "$(dirname "${BASH_SOURCE[0]}")/../support/script.sh"
shopt -s nullglob

# recovers COMMAND...: its fault is injected, and the run still succeeds. The result goes to $work/out.
recovers() { exits 0 "1 recovery" "$@" -o "$work/out"; }

test_first_job() {
  recovers "$1" run --workers 8 --fault kill:5@2
  awk 'BEGIN { for (w = 0; w < 8; ++w) print w "\t" (w + 1) * (w + 2) / 2 }' | diff - "$work/out"
  exits 0 "No difference after 4 kills" "$1" check --workers 2 --max-crashes 4
  exits 2 "max-crashes" "$1" check --max-crashes none
}

test_word_count() {
  { cat LICENSE && echo "Éclair, naïve éclair"; } >"$work/text"
  recovers "$1" run "$work/text" --workers 3 --fault kill:1@1
  tr -cs 'A-Za-z\200-\377' '\n' <"$work/text" | tr '[:upper:]' '[:lower:]' | grep -a . | sort |
    uniq -c | awk '{ print $2 "\t" $1 }' | diff - "$work/out"
  "$1" check "$work/text" --processes 0
}

# The estimate's standard deviation is 0.001, and the seed is fixed.
test_monte_carlo() {
  "$1" run --workers 4 --tolerate-workers 1 --max-restarts 0 --fault throw:2@3 --report "$work/out"
  grep '"status": "partial"' "$work/out"
  grep '"thrown": 3000000$' "$work/out"
  awk '/"pi":/ { off = $2 - 3.14159265 } END { exit !(off != 0 && off ^ 2 < 0.004 ^ 2) }' "$work/out"
  "$1" check --processes 0 --rounds 3 --darts 100
}

test_conjugate_gradients() {
  local matrix=examples/data/laplacian.mtx workers
  for workers in 3 14; do
    recovers "$1" run "$matrix" --workers $workers --fault kill:1@0.collective-7
    awk '{ sum += ($1 - NR * (13 - NR) / 2) ^ 2 } END { exit !(NR == 12 && sum < 1e-16) }' "$work/out"
  done
  "$1" check "$matrix" --processes 0 --workers 2
  sed 's/ 2$/ -2/' "$matrix" >"$work/negative.mtx"
  exits 2 "is not positive definite" "$1" run "$work/negative.mtx"
}

# Both waves of the first temperature are eigenvectors, so each step divides them by a known factor.
test_implicit_heat() {
  local workers
  for workers in 2 8; do
    recovers "$1" run --size 10 --steps 3 --workers $workers --checkpoint-every 1 \
      --fault kill:1@2.collective-2.publish
    awk 'function wave(at, peaks) { return sin(peaks * angle * (at + 1)) }
         function decay(a, b, c) { return (7 - 2 * (cos(a * angle) + cos(b * angle) + cos(c * angle))) ^ -3 }
         BEGIN { angle = atan2(0, -1) / 11 }
         { hump = wave($1, 1) * wave($2, 1) * wave($3, 1) * decay(1, 1, 1)
           ripple = wave($1, 2) * wave($2, 3) * wave($3, 4) * decay(2, 3, 4) / 2
           sum += ($4 - hump - ripple) ^ 2 }
         END { exit !(NR == 1000 && sum < 1e-16) }' "$work/out"
  done
  "$1" check --size 6 --steps 2 --processes 0
}

test_minibatch_training() {
  "$1" run --workers 3 --epochs 5 -o "$work/calm" --report "$work/report"
  awk '/"accuracy":/ { right = $2 + 0 } END { exit !(right > 0.95) }' "$work/report"
  grep '"loss": 0' "$work/report"
  recovers "$1" run --workers 3 --epochs 5 --checkpoint-every 2 --fault kill:2@3.collective-100
  cmp "$work/calm" "$work/out"
}

test_from_code() {
  "$1" >"$work/out" 2>"$work/said"
  test ! -s "$work/said"
  grep -x "720 after 1 recovery" "$work/out"
  grep "^No difference after 7 kills" "$work/out"
  # The tutorial shows this finding.
  diff <(grep -A1 "^A crash changes" "$work/out") <(grep -A1 "^A crash changes" docs/tutorial.md)
  grep "^A crash changes" "$work/out"
}

# test_own_kernel PROGRAM [DEVICE]: it reports a skip if there is no such device.
test_own_kernel() {
  if [[ ${2-} == cuda ]] && ! "$1" devices; then exit 77; fi
  recovers "$1" run --device "${2-cpu}" --workers 3 --squares 100000 --fault kill:1@0
  printf '%s\t%s\n' 0 30000 1 60000 2 0 3 0 4 60000 5 30000 6 60000 7 0 8 0 9 60000 | diff - "$work/out"
}

# One edge a line, without repeats and self-loops, and with a weight.
simple_graph() {
  awk '$1 != $2 && !seen[$1, $2]++ { print $1, $2, ($1 + 3 * $2) % 7 }' examples/data/kronecker.txt
}

test_vertex_pagerank() {
  simple_graph >"$work/graph"
  recovers "$1" run "$work/graph" --iterations 5 --workers 5 --fault kill:1@3
  awk 'NR == FNR { from[NR] = $1; to[NR] = $2; ++degree[$1]; rank[$1]; rank[$2]; next }
       { given[$1] = $2 }
       END {
         for (v in rank) ++n
         for (v in rank) rank[v] = 1 / n
         for (round = 0; round < 5; ++round) {
           dangling = 0
           for (v in rank) { sum[v] = 0; if (!degree[v]) dangling += rank[v] }
           for (e in from) sum[to[e]] += rank[from[e]] / degree[from[e]]
           for (v in rank) rank[v] = 0.15 / n + 0.85 * (dangling / n + sum[v])
         }
         for (v in rank) if (!((given[v] / rank[v] - 1) ^ 2 < 1e-20)) exit 1
       }' "$work/graph" "$work/out"
  "$1" check "$work/graph" --iterations 3 --processes 0 --max-crashes 10
}

test_shortest_paths() {
  simple_graph >"$work/graph"
  recovers "$1" run "$work/graph" --source 45 --workers 5 --fault kill:1@3
  awk '{ from[NR] = $1; to[NR] = $2; weight[NR] = $3; far[$1] = far[$2] = 1e9 }
       END {
         far[45] = 0
         do {
           changed = 0
           for (e in from) {
             offer = far[from[e]] + weight[e]
             if (offer < far[to[e]]) { far[to[e]] = offer; changed = 1 }
           }
         } while (changed)
         for (v in far) print v "\t" (far[v] == 1e9 ? "inf" : far[v])
       }' "$work/graph" | sort -n | diff - "$work/out"
  "$1" check "$work/graph" --source 45 --processes 0 --max-crashes 10
  exits 1 "vertex -1, which is not in the graph" "$1" run "$work/graph" --source -1
}

test_k_core() {
  simple_graph >"$work/graph"
  recovers "$1" run "$work/graph" --workers 5 --fault kill:1@9
  awk '!seen[$1, $2]++ { ++seen[$2, $1]; near[$1, left[$1]++] = $2; near[$2, left[$2]++] = $1 }
       END {
         for (v in left) ++n
         for (core = 0; n > 0; --n) {
           least = ""
           for (v in left) if (least == "" || left[v] < left[least]) least = v
           if (left[least] > core) core = left[least]
           print least "\t" core
           delete left[least]
           for (i = 0; (least, i) in near; ++i) if (near[least, i] in left) --left[near[least, i]]
         }
       }' "$work/graph" | sort -n | diff - "$work/out"
  "$1" check "$work/graph" --processes 0 --max-crashes 10
}

# On this path, an edge is heavier the smaller the block of 2, 4, 8 or 16 ids that it lies within.
test_hierarchy() {
  awk 'BEGIN { for (v = 1; v < 32; ++v) print v - 1, v, v % 2 ? 9 : v % 4 ? 7 : v % 8 ? 5 : v % 16 ? 3 : 1 }' >"$work/graph"
  recovers "$1" run "$work/graph" --most 5 --workers 3 --fault kill:1@0.collective-12
  awk 'BEGIN { for (v = 0; v < 32; ++v) print v "\t" int(v / 8) }' | diff - "$work/out"
  "$1" check "$work/graph" --most 1 --processes 0 --max-crashes 10
}

"test_$1" "${@:2}"
