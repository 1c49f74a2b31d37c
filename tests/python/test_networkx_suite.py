"""Runs NetworkX's own tests, with every call of the backend's functions sent to it."""

import json
import os
import subprocess
import sys

import pytest

from support import command

MODULES = [
    "centrality.tests.test_betweenness_centrality",
    "community.tests.test_leiden",
    "community.tests.test_louvain",
    "components.tests.test_connected",
    "components.tests.test_strongly_connected",
    "components.tests.test_weakly_connected",
    "link_analysis.tests.test_pagerank",
    "shortest_paths.tests.test_unweighted",
    "shortest_paths.tests.test_weighted",
    "tests.test_cluster",
    "tests.test_core",
]


@pytest.mark.parametrize("module", MODULES)
def test_networkx_passes_its_tests_with_the_backend(module):
    backend = {"NETWORKX_TEST_BACKEND": "understudy", "NETWORKX_FALLBACK_TO_NX": "True"}
    words = ["-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", "--pyargs"]
    ended = subprocess.run(
        [sys.executable, *words, f"networkx.algorithms.{module}"],
        env=os.environ | backend,
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 0, ended.stdout[-5000:]
    assert json.loads(command("runs", "--json")[0]), "no call reached the backend"
    print(ended.stdout.splitlines()[-1])
