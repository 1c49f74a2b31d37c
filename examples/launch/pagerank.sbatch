#!/bin/bash
# PageRank on four Slurm nodes. The program, the graph and the home folder are shared by all.
#
#     sbatch pagerank.sbatch graph.txt ranks.tsv
#
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
# All of each node's memory, which --exclusive alone does not give.
#SBATCH --mem=0
# The job keeps its other nodes when one dies.
#SBATCH --no-kill
# A job that is preempted runs again, and the same command then resumes.
#SBATCH --requeue
#SBATCH --open-mode=append
# A minute before the time limit, the tasks get SIGTERM and the run checkpoints.
#SBATCH --signal=TERM@60

# The report of an earlier run must not pass for this one's.
rm -f -- "$2.json" || exit 1

# Without the first two options, srun ends every task when one has failed or ended.
srun --no-kill --kill-on-bad-exit=0 --wait=0 --cpu-bind=none \
  understudy run pagerank "$1" -o "$2" --scratch-dir "${TMPDIR:-/tmp}" --report "$2.json"

# srun gives the worst status of any task, a lost node's too, so the root's report decides. It still
# says "running" if the root's own node was lost.
case $(sed -n 's/^  "status": "\(.*\)",$/\1/p' "$2.json") in
  succeeded) exit 0 ;;
  stopped | running) ((${SLURM_RESTART_COUNT:-0} < 20)) && scontrol requeue "$SLURM_JOB_ID" ;;
esac
exit 1
