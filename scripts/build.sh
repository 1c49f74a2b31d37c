# shellcheck shell=bash
# Installing and building, for ./dev.
: "${root:?}"

fail() {
  echo "dev: $1" >&2
  exit 1
}

# install_missing PACKAGE...
install_missing() {
  local package installed missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
  # On other systems, CMake names what is missing.
  command -v dpkg-query >/dev/null || return 0
  installed=$(dpkg-query --show --showformat '${Package} ${db:Status-Status}\n' "$@" 2>/dev/null) || true
  for package; do
    [[ $'\n'$installed == *$'\n'"$package installed"* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if (($(id -u) != 0)); then
    command -v sudo >/dev/null ||
      fail "there is no sudo here, so run this as root first: apt-get install ${missing[*]}"
    as_root=(sudo "${as_root[@]}")
  fi
  echo "Installing ${missing[*]}"
  # One unreachable source fails the update, though the others may have all that is needed.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" apt-get install -qq --no-install-recommends -o DPkg::Lock::Timeout=300 \
    "${missing[@]}" >/dev/null || fail "could not install ${missing[*]}"
}

# configure PRESET: does nothing if that is done, and prints only a failure.
configure() {
  local folder=$root/build/$1 output options=()
  if [[ $1 =~ ^(dev|asan)$ && -f $root/build/python/ready ]]; then
    options+=("-DUNDERSTUDY_PYTHON=$root/build/python/bin/python")
  fi
  # A build folder is tied to the path of its checkout.
  local settings="$root ${options[*]}"
  if [[ $folder/configured -nt $root/CMakePresets.json && $(<"$folder/configured") == "$settings" ]]; then
    return 0
  fi
  echo "Configuring build/$1"
  rm -f "$folder/CMakeCache.txt"
  if command -v ccache >/dev/null; then options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache); fi
  output=$(cmake -S "$root" --preset "$1" "${options[@]}" 2>&1) || fail "CMake failed:"$'\n'"$output"
  echo "$settings" >"$folder/configured"
}

# One compiler for each core, while each can have 1.5 GB of memory.
job_count() {
  awk -v cores="$(nproc)" '/^MemTotal:/ {
    fit = int($2 / 1500000); print (fit < 1 ? 1 : fit < cores ? fit : cores) }' /proc/meminfo
}

# build PRESET [TARGET...]
build() {
  mkdir -p "$root/build/$1" || return
  (
    # Commands that start together take turns.
    flock 9
    configure "$1"
    ninja -C "$root/build/$1" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(job_count)}" "${@:2}" 9>&-
  ) 9>"$root/build/$1/lock"
}

# Like build, but with a line of progress for each tenth, and silent if there is nothing to do.
build_quietly() {
  local line tenths=-1
  NINJA_STATUS='[%f/%t] ' build "$@" | while IFS= read -r line; do
    if [[ $line =~ ^\[([0-9]+)/([0-9]+)\]\  ]]; then
      ((10 * BASH_REMATCH[1] / BASH_REMATCH[2] > tenths)) || continue
      tenths=$((10 * BASH_REMATCH[1] / BASH_REMATCH[2]))
      echo "Building: $((10 * tenths))%"
    elif [[ $line != "ninja: Entering"* && $line != "ninja: no work"* ]]; then
      echo "$line"
    fi
  done
}
