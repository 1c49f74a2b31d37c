#!/usr/bin/env bash
# run [OPTION...]: the GPU tests, and then the benchmarks with those options. It exits with 77 if
# there is no usable GPU. `./dev gpu` puts this script into a folder with all that it needs.
set -euo pipefail
kit=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
export LD_LIBRARY_PATH=$kit/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}:/usr/local/cuda/lib64
export DEVICE_PROGRAM=$kit/bin/understudy DEVICE_JOBS=$kit/bin/device_jobs
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$kit/bin/device_test" --log_level=test_suite
bash "$kit/tests/examples/answers.sh" own_kernel "$kit/bin/own_kernel" cuda
"$kit/bin/understudy_gpu_benchmark" "$work" --program "$DEVICE_PROGRAM" "$@"
