#!/usr/bin/env bash
# The sbatch example, with the real program and stand-ins for Slurm's commands on one node.
# shellcheck source=tests/support/script.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../support/script.sh"
example=$PWD/examples/launch/pagerank.sbatch
cp examples/data/kronecker.txt "$work/graph.txt"
cd "$work"
mkdir bin scratch
export PATH=$work/bin:$1:$PATH TMPDIR=$work/scratch

# stand_in NAME COMMAND
stand_in() {
  printf '#!/bin/bash\n%s\n' "$2" >"bin/$1"
  chmod +x "bin/$1"
}
# shellcheck disable=SC2016  # The stand-ins expand these.
{
  stand_in sbcast 'cp -p "${@: -2}"'
  stand_in scontrol 'echo "$1 $2"'
  # The worst status of any task is that of a lost node.
  stand_in srun 'while [[ $1 == --* ]]; do shift; done; [[ $1 == rm ]] || set -- "$@" $MORE; "$@"; exit 9'
}

MORE="--fault kill-root:0@9 --checkpoint-every 2" SLURM_JOB_ID=7 \
  exits 1 "requeue 7" bash "$example" graph.txt ranks.tsv runs
MORE="" SLURM_JOB_ID=7 exits 0 "resuming from" bash "$example" graph.txt ranks.tsv runs
[[ -s ranks.tsv && -z $(ls scratch) ]]
MORE="" SLURM_JOB_ID=8 exits 1 "cannot read" bash "$example" missing.txt ranks.tsv runs
grep -qx '#SBATCH --mem=0' "$example"
