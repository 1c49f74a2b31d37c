#!/bin/bash
# PageRank on four Slurm nodes that share nothing but a bucket. Each needs `understudy` on its PATH,
# and credentials. Paths on a shared file system work too.
#
#     sbatch pagerank.sbatch s3://data/graph.txt s3://data/ranks.tsv s3://data/runs
#
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
# All of each node's memory, which --exclusive alone does not give.
#SBATCH --mem=0
# The job keeps its other nodes when one dies.
#SBATCH --no-kill
# A job that is preempted, or loses the node of this script, runs again and then resumes.
#SBATCH --requeue
#SBATCH --open-mode=append
# A minute before the time limit, the tasks get SIGTERM and the run checkpoints.
#SBATCH --signal=TERM@60

# A job that runs again keeps its id, and no other job's run can pass for this one.
run_dir=$3/$SLURM_JOB_ID
name=slurm-$SLURM_JOB_ID
scratch=${TMPDIR:-/tmp}

# The key goes to the nodes through Slurm, and never into the bucket.
own=$(mktemp -d) || exit 1
key=$scratch/understudy-$SLURM_JOB_ID.key
trap 'rm -r -- "$own"; srun --no-kill rm -f -- "$key"' EXIT
understudy keygen "$own/key" >/dev/null && sbcast --force --preserve "$own/key" "$key" || exit 1

# Without the first two options, srun ends every task when one has failed or ended.
srun --no-kill --kill-on-bad-exit=0 --wait=0 --cpu-bind=none \
  understudy run pagerank "$1" -o "$2" --run-dir "$run_dir" --name "$name" --key "$key" \
  --scratch-dir "$scratch"

# srun gives the worst status of any task, a lost node's too, so the run's own state decides.
# A run that ends under its first root removes its folder, but that root was on this node.
status=$(understudy status "$run_dir" --json 2>/dev/null || understudy status "$name" --json)
case $(sed -n 's/^  "state": "\(.*\)",$/\1/p' <<<"$status") in
  succeeded) exit 0 ;;
  stopped | running | interrupted) ((${SLURM_RESTART_COUNT:-0} < 20)) && scontrol requeue "$SLURM_JOB_ID" ;;
esac
exit 1
