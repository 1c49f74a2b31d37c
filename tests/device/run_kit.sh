#!/usr/bin/env bash
# run [PART...] [OPTION...]: runs the parts `tests`, `pagerank` and `heat`, or those that are named.
# The options go to the two benchmarks. A part that fails does not stop the next. It exits with 77
# if there is no usable GPU. `./dev gpu` puts this script into a folder with all that it needs.
set -euo pipefail
kit=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
export LD_LIBRARY_PATH=$kit/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}:/usr/local/cuda/lib64
export DEVICE_PROGRAM=$kit/bin/understudy DEVICE_JOBS=$kit/bin/device_jobs
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

parts=()
while [[ ${1-} =~ ^(tests|pagerank|heat)$ ]]; do
  parts+=("$1")
  shift
done
((${#parts[@]} > 0)) || parts=(tests pagerank heat)
"$DEVICE_PROGRAM" devices || exit 77

failed=()
for part in "${parts[@]}"; do
  SECONDS=0
  if [[ $part == tests ]]; then
    "$kit/bin/device_test" --log_level=test_suite || failed+=(tests)
    bash "$kit/tests/examples/answers.sh" own_kernel "$kit/bin/own_kernel" cuda || failed+=(own_kernel)
  else
    "$kit/bin/understudy_gpu_benchmark" "$part" "$work" --program "$DEVICE_PROGRAM" "$@" ||
      failed+=("$part")
  fi
  echo "The part $part took $SECONDS s."
done
((${#failed[@]} == 0)) || { echo "Failed: ${failed[*]}" >&2 && exit 1; }
