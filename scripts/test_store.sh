# shellcheck shell=bash
# SeaweedFS, the S3 store that the tests start, in build/seaweedfs.
: "${root:?}"

# Puts it on the PATH, from conda-forge if it is missing, and returns whether it is there.
have_test_store() {
  local conda output prefix=$root/build/seaweedfs
  ! command -v weed >/dev/null || return 0
  if [[ ! -f $prefix/ready ]]; then
    conda=$(conda_program) || return 1
    echo "Installing SeaweedFS in build/seaweedfs"
    rm -rf "$prefix"
    mkdir -p "$root/build"
    if ! output=$("$conda" create --yes --quiet --prefix "$prefix" --override-channels \
      --channel conda-forge seaweedfs=4.18 2>&1); then
      tail -n 5 <<<"$output" >&2
      return 1
    fi
    touch "$prefix/ready"
  fi
  PATH=$PATH:$prefix/bin
}
