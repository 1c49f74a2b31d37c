#!/usr/bin/env bash
# The exit status of the sbatch example, with a srun that does as it is told.
# shellcheck source=tests/support/script.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../support/script.sh"
example=$PWD/examples/launch/pagerank.sbatch
cd "$work"
mkdir bin
PATH=$work/bin:$PATH

# srun_does COMMAND
srun_does() {
  printf '#!/bin/sh\necho launched\n%s\n' "$1" >bin/srun
  chmod +x bin/srun
}

echo '  "status": "succeeded",' >succeeded
srun_does 'cp succeeded ranks.tsv.json'
exits 0 launched bash "$example" graph.txt ranks.tsv
srun_does 'exit 1'
exits 1 launched bash "$example" graph.txt ranks.tsv
grep -qx '#SBATCH --mem=0' "$example"
