# shellcheck shell=bash
# Makes build/gpu-kit, a folder that runs the GPU tests and benchmarks with nothing installed but
# NVIDIA's driver and, for the benchmarks, cuSPARSE.
: "${root:?}"

make_gpu_kit() {
  local kit=$root/build/gpu-kit
  local programs=(understudy device_jobs device_test own_kernel understudy_gpu_benchmark)
  build dev build.ninja >/dev/null
  ninja -C "$root/build/dev" -t query understudy_gpu_benchmark &>/dev/null ||
    fail "this needs a CUDA Toolkit of version 12 or later, with cuSPARSE"
  build dev "${programs[@]}"
  rm -rf "$kit"
  mkdir -p "$kit"/{bin,lib,tests/examples,tests/support}
  (cd "$root/build/dev/bin" && cp "${programs[@]}" "$kit/bin")
  strip "$kit"/bin/*
  cp "$root/tests/examples/answers.sh" "$kit/tests/examples"
  cp "$root/tests/support/script.sh" "$kit/tests/support"
  cp "$root/tests/device/run_kit.sh" "$kit/run"
  # The C and C++ libraries stay the machine's own, since its driver was built against them.
  ldd "$kit"/bin/* | awk '$3 ~ /^\// { print $3 }' | sort -u |
    grep -v -E '/lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s|cusparse|nvJitLink)\.so' |
    xargs cp -L -t "$kit/lib"
}
