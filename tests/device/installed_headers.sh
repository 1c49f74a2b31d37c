#!/usr/bin/env bash
# installed_headers.sh BUILD_FOLDER CMAKE_OPTION...: a project from `understudy new` refuses an unfit
# kernel also where Understudy's headers are system headers, in which nvcc reports nothing.
# shellcheck source=tests/support/script.sh
source "$(dirname "${BASH_SOURCE[0]}")/../support/script.sh"
unfit=$PWD/tests/device/unfit_kernels.cu
cd "$work"
cmake --install "$1" --prefix "$work/a prefix" >/dev/null
"a prefix/bin/understudy" new job
{
  echo '#define BE_A_HOST_FUNCTOR'
  cat "$unfit"
  echo 'int main() {}'
} >job/main.cpp
# The compiler treats this folder as it does /usr/include.
export CPLUS_INCLUDE_PATH="$work/a prefix/include"
cmake -S job -B job/build -DWITH_GPU=ON "${@:2}"
if cmake --build job/build --target job >said 2>&1; then exit 1; fi
cat said
grep -q 'error.*calling a __host__ function' said
