# shellcheck shell=bash
# The checks of `./dev lint`. Each runs in the top folder and returns whether it passed.

# project_files TEST...: the files that pass find's tests, outside hidden and build folders, each
# ended by a null.
project_files() {
  find . -type d \( -path './.*' -o -path ./build -o -exec test -f '{}/CMakeCache.txt' ';' \) \
    -prune -o -type f "$@" -printf '%P\0' | sort -z
}

code_files() {
  project_files -regex '.*\.\(cpp\|hpp\|cu\|cuh\)'
}

lint_format() { code_files | xargs -0 clang-format-14 --dry-run --Werror; }

lint_includes() { code_files | xargs -0 awk -f scripts/check_includes.awk; }

lint_shell() { project_files -name '*.sh' | xargs -0 shellcheck --external-sources dev .ci/run; }

# The CUDA sources are checked as they are compiled for the emulated GPU. The GPU's baselines are
# compiled only where there is a toolkit, and the MPI program only where there is Open MPI.
tidy_files() {
  local left_out='unfit_kernels\.cu'
  grep -q gpu_baselines build/dev/compile_commands.json || left_out+='|benchmarks/suite/gpu_'
  grep -q 'peers/mpi\.cpp' build/dev/compile_commands.json || left_out+='|peers/mpi\.cpp'
  code_files | grep -z -E '\.(cpp|cu)$' | grep -z -v -E "$left_out"
}

# Headers are checked through the files that include them.
lint_tidy() {
  local generated
  build dev build.ninja >/dev/null || return
  mapfile -t generated < <(ninja -C build/dev -t targets all | sed -n 's|^\([^/].*\.capnp\.h\): .*|\1|p')
  build dev "${generated[@]}" >/dev/null || return
  # Clang refuses this flag of g++.
  mkdir -p build/dev/tidy
  sed 's/ -fno-gnu-unique//' build/dev/compile_commands.json >build/dev/tidy/compile_commands.json
  # shellcheck disable=SC2016  # The inner shell expands these. It keeps each file's findings together.
  tidy_files | xargs -0 -n 1 -P "$(job_count)" sh -c \
    'findings=$(clang-tidy-14 -p build/dev/tidy --quiet "$1" 2>&1) || { printf "%s\n" "$findings"; exit 1; }' sh
}
