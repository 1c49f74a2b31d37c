# shellcheck shell=bash
# The checks of `./dev lint`. Each runs in the top folder and returns whether it passed.
: "${root:?}"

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

lint_ruff() { build/python/bin/ruff check --quiet && build/python/bin/ruff format --check --quiet; }

lint_mypy() { build/python/bin/mypy --no-error-summary; }

# The files that the compiler is given. Most of them only include all sources of a folder.
compiled_files() {
  sed -n 's/^  "file": "\(.*\)",\?$/\1/p' build/dev/compile_commands.json | sort -u |
    grep -v -E '\.capnp\.c\+\+$|/nanobind'
}

# The CUDA sources are checked as they are compiled for the emulated GPU. The GPU's baselines are
# compiled only where there is a toolkit, and the MPI program only where there is Open MPI.
all_sources_are_compiled() {
  local units left_out='unfit_kernels\.cu|misuse\.cpp|benchmarks/suite/gpu_|peers/mpi\.cpp'
  mapfile -t units < <(compiled_files)
  ! code_files | tr '\0' '\n' | grep -E '\.(cpp|cu)$' | grep -v -E "$left_out" |
    grep -v -x -F -f <({ printf '%s\n' "${units[@]}" && sed -n 's/^#include "\(\/.*\)"$/\1/p' "${units[@]}"; } |
      cut -c "$((${#root} + 2))-") | sed 's/$/ is in no target, so it is not checked/' | grep .
}

# Headers are checked through the files that include them.
lint_tidy() {
  local generated
  build dev build.ninja >/dev/null || return
  mapfile -t generated < <(ninja -C build/dev -t targets all | sed -n 's|^\([^/].*\.capnp\.h\): .*|\1|p')
  build dev "${generated[@]}" >/dev/null || return
  all_sources_are_compiled || return
  # Clang refuses this flag of g++.
  mkdir -p build/dev/tidy
  sed 's/ -fno-gnu-unique//' build/dev/compile_commands.json >build/dev/tidy/compile_commands.json
  cp tests/.clang-tidy build/dev/tests
  # shellcheck disable=SC2016  # The inner shell expands these. It keeps each file's findings together.
  { compiled_files && echo tests/examples/misuse.cpp; } | xargs -d '\n' -n 1 -P "$(job_count)" sh -c \
    'findings=$(clang-tidy-14 -p build/dev/tidy --quiet "$1" 2>&1) || { printf "%s\n" "$findings"; exit 1; }' sh
}
