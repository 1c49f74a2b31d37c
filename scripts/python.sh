# shellcheck shell=bash
# The Python environment of ./dev, in build/python.
: "${root:?}"

python_env=$root/build/python

conda_program() { command -v micromamba || command -v mamba || command -v conda; }

# The packages that pyproject.toml names for running and for development.
pip_requirements() {
  "$python_env/bin/python" -c 'import sys, tomllib
file = tomllib.load(sys.stdin.buffer)
print(*file["project"]["dependencies"], *file["dependency-groups"]["dev"], sep="\n")' <"$root/pyproject.toml"
}

create_python_env() {
  local conda
  if conda=$(conda_program); then
    "$conda" env create --yes --quiet --prefix "$python_env" --file "$root/environment.yml"
  else
    (install_missing python3-dev python3-venv) &&
      PATH=/usr/bin:$PATH python3 -m venv "$python_env" &&
      "$python_env/bin/python" -m pip install --quiet --requirement <(pip_requirements)
  fi
}

# Makes the environment unless it is up to date, and returns whether there is one.
have_python() {
  local output wanted
  wanted=$root$'\n'$(cat "$root/environment.yml")
  [[ ! -f $python_env/ready || $(<"$python_env/ready") != "$wanted" ]] || return 0
  echo "Making the Python environment in build/python"
  rm -rf "$python_env"
  mkdir -p "$root/build"
  if ! output=$(create_python_env 2>&1); then
    rm -rf "$python_env"
    tail -n 5 <<<"$output" >&2
    return 1
  fi
  echo "$wanted" >"$python_env/ready"
}

require_python() {
  have_python || fail "could not make the Python environment, which needs conda-forge or PyPI"
}

install_torch() {
  local conda
  ! "$python_env/bin/python" -c 'import torch' 2>/dev/null || return 0
  echo "Installing PyTorch"
  if [[ -d $python_env/conda-meta ]] && conda=$(conda_program); then
    "$conda" install --yes --quiet --prefix "$python_env" --channel conda-forge pytorch-cpu >/dev/null
  else
    "$python_env/bin/python" -m pip install --quiet torch
  fi
}
