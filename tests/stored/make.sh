#!/usr/bin/env bash
# make.sh BIN_FOLDER ARCHIVE: stores a failed run of each kind of job, with their registry, for
# resume.sh. A release that changes a format adds an archive. The old ones stay as they are.
# shellcheck source=tests/support/script.sh
source "$(dirname "${BASH_SOURCE[0]}")/../support/script.sh"
archive=$PWD/$2
cp "$1"/{understudy,shortest_paths,word_count} "$work"
cd "$work"
mkdir runs

./understudy generate grid --side 5 --weights >graph.txt
./understudy generate kronecker --scale 4 --edge-factor 4 | sed 's/[0-9][0-9]*/v&/g' >named.txt
./understudy generate table --rows 40 --columns 2 --clusters 3 --label >table.csv
echo "the same bits after any crash, and the same words" >words.txt

# store PROGRAM JOB INPUT SUPERSTEP OPTION...: the input is piped, as a file's times cannot be kept.
store() {
  local run=runs/$2
  local command=("./$1" run "$2" ${3:+-} --workers 2 --device cpu "${@:5}")
  mkdir "$run"
  echo "$1" >"$run/program"
  cat ${3:+"$3"} </dev/null | tee "$run/input" | "${command[@]}" --no-registry >"$run/expected"
  exits 1 "resumes from superstep" "${command[@]}" --name "$2" --run-dir "$work/$run/run" \
    --checkpoint-every 1 --fault "fatal:1@$4" < <(cat "$run/input")
}

# wcc and lcc take one superstep, and so have no checkpoint.
store understudy pagerank named.txt 5 --iterations 8
store understudy bfs graph.txt 4 --source 0
store understudy sssp graph.txt finish --source 0
store understudy cdlp named.txt 3 --iterations 5
store understudy kmeans table.csv 3 --clusters 3 --label label
store understudy logreg table.csv 4 --label label
store understudy heat "" 4 --size 6 --iterations 8
store shortest_paths shortestpaths graph.txt 4 --source 0
store word_count wordcount words.txt finish
tar --create --gzip --sort=name --owner=0 --group=0 --numeric-owner --file "$archive" home runs
