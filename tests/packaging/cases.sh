#!/usr/bin/env bash
# cases.sh CASE BUILD_FOLDER CMAKE_OPTION...: uses the product from outside the checkout.
# shellcheck source=tests/support/script.sh
source "$(dirname "${BASH_SOURCE[0]}")/../support/script.sh"
checkout=$PWD
build=$2
options=("${@:3}")
cd "$work"

# build_and_test NAME CMAKE_OPTION...: does with a new project what `new` says to.
build_and_test() {
  cd "$1"
  cmake -S . -B build "${options[@]}" "${@:2}"
  cmake --build build
  ctest --test-dir build --no-tests=error --output-on-failure
  "build/bin/$1" run graph.txt --fault kill:0@0 >out
  printf '%s\t%s\n' 1 2 2 1 3 1 4 0 | diff - out
}

test_installed() {
  cmake --install "$build" --prefix elsewhere >/dev/null
  mv elsewhere "a prefix"
  if grep -rF -e "$checkout" -e "$build" "a prefix"/lib*/cmake; then exit 1; fi
  test -s "a prefix/share/man/man1/understudy.1"
  test -s "a prefix/share/bash-completion/completions/understudy"
  "a prefix/bin/understudy" run pagerank "a prefix/share/doc/understudy/examples/data/kronecker.txt" >ranks
  (($(wc -l <ranks) == 805))
  "a prefix/bin/understudy" new "my work/job"
  cd "my work"
  build_and_test job
}

test_shared_library() {
  cmake --install "$build" --prefix prefix >/dev/null
  cp -r "$checkout/examples/project" shared_library
  echo 'extern "C" int run_jobs(int, char**); int main(int n, char** v) { return run_jobs(n, v); }' \
    >shared_library/program.cpp
  sed -i 's/^int main(/extern "C" int run_jobs(/' shared_library/main.cpp
  printf '%s\n' 'cmake_minimum_required(VERSION 3.22)' 'project(shared C CXX)' \
    'find_package(Understudy REQUIRED)' 'add_library(jobs SHARED main.cpp)' \
    'target_link_libraries(jobs PRIVATE Understudy::understudy)' \
    'add_executable(program program.cpp)' 'target_link_libraries(program PRIVATE jobs)' \
    >shared_library/CMakeLists.txt
  cmake -S shared_library -B shared "${options[@]}" "-DCMAKE_PREFIX_PATH=$PWD/prefix"
  cmake --build shared
  shared/program run "$checkout/examples/project/graph.txt" --fault kill:0@0 >out
  printf '%s\t%s\n' 1 2 2 1 3 1 4 0 | diff - out
}

test_build_folder() {
  "$build/bin/understudy" new degrees
  build_and_test degrees -DWITH_GPU=ON
}

test_names() {
  local name
  # shellcheck disable=SC2016  # It is meant as text.
  for name in "two words" 1st test 'a"b' 'a$b' 'a;b' /; do
    exits 2 "cannot name a project" "$build/bin/understudy" new "$name"
  done
  exits 2 "name the project" "$build/bin/understudy" new
  mkdir taken empty
  echo mine >taken/job.hpp
  exits 2 "taken is not empty" "$build/bin/understudy" new taken
  [[ $(<taken/job.hpp) == mine && $(ls taken) == job.hpp ]]
  exits 2 "cannot make taken/job.hpp" "$build/bin/understudy" new taken/job.hpp/below
  (cd empty && "$build/bin/understudy" new .)
  grep 'kName = "empty"' empty/job.hpp
}

# offers EXPECTED WORD...: Tab after these words gives those.
offers() {
  COMP_WORDS=("$build/bin/understudy" "${@:2}")
  COMP_CWORD=$(($# - 1))
  (set +eu && _understudy && [[ ${COMPREPLY[*]} == "$1" ]])
}

test_completion() {
  # shellcheck source=packaging/completion.sh
  source "$checkout/packaging/completion.sh"
  offers "report resume replay" re
  offers "leiden louvain lcc logreg" run l
  offers "grid" generate g
  offers "--damping" run pagerank graph.txt --dam
  offers "" run bfs graph.txt --dam
  offers "--side --seed" generate grid --s
  offers "cpu cuda" run bfs --device c
  offers "" run bfs ""
  "$build/bin/understudy" run heat --size 8 --iterations 1 >/dev/null
  offers "$(ls "$UNDERSTUDY_HOME/records")" status ""
}

test_man_page() {
  local word
  MANWIDTH=200 man --warnings=w -l "$build/packaging/understudy.1" >page 2>warnings
  diff /dev/null warnings
  for word in --checkpoint-every --listen --damping --edge-factor --max-bad-records keygen; do
    grep -F -- "$word" page
  done
}

test_deb() {
  cpack --config "$build/CPackConfig.cmake" -B .
  dpkg-deb --field understudy_*.deb Depends | tr , '\n' >depends
  grep '^ *libcaf-core' depends
  grep '^ *libcaf-dev' depends
  dpkg-deb --extract understudy_*.deb root
  root/usr/bin/understudy new degrees
  build_and_test degrees
}

# It builds the last commit, unoptimised.
test_fetch_content() {
  git -C "$checkout" rev-parse HEAD >commit || exit 77
  cp -r "$checkout/examples/project" my_job
  cp "$checkout/tests/packaging/fetch.cmake" my_job
  sed -i 's/^find_package.*/include(fetch.cmake)/' my_job/CMakeLists.txt
  build_and_test my_job "-DURL=file://$checkout" "-DCOMMIT=$(<commit)" -DCMAKE_BUILD_TYPE=Debug \
    -DCMAKE_CXX_FLAGS_DEBUG=-O0 -DUNDERSTUDY_CUDA=OFF
}

"test_$1"
