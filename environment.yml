# The Python side of building Understudy and running its quick tests. The C++ libraries come from
# Debian, since conda-forge has no CAF: see docs/installing.md.
name: understudy
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.11,<3.14
  - cloudpickle >=3
  - numpy >=1.26
  - pandas >=2.2
  - pyarrow >=18
  # Building
  - nanobind >=2.7,<3
  - patchelf
  - pip
  - scikit-build-core >=0.11
  # Testing
  - ipykernel
  - mypy
  - nbclient
  - networkx >=3.5
  - polars
  - pytest
  - python-duckdb
  - ruff
  - scipy
