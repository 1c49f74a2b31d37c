"""The backend beside NetworkX's own code. test_networkx_suite.py runs NetworkX's tests."""

import random

import networkx as nx
import pytest

from understudy import _networkx, _networkx_info


def graph_of(kind):
    """With nodes of mixed types, a node without edges, and edges without a weight."""
    generator = random.Random(3)
    nodes = [*range(12), "a", (1, 2), 0.5]
    graph = kind()
    graph.add_nodes_from([*nodes, "alone"])
    for _ in range(45):
        weight = {"weight": generator.randint(1, 4)} if generator.random() < 0.8 else {}
        graph.add_edge(*generator.sample(nodes, 2), **weight)
    return graph


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_the_results_are_those_of_networkx(kind):
    graph = graph_of(kind)
    calls = [] if graph.is_multigraph() else [(nx.core_number, {})]
    calls += [(nx.clustering, {})] if kind is nx.Graph else []
    for function, options in calls:
        assert function(graph, backend="understudy", **options) == pytest.approx(function(graph))
    graph.add_edge(3, 3, weight=2)
    calls = [
        (nx.pagerank, {"tol": 1e-13, "max_iter": 500}),
        (
            nx.pagerank,
            {"tol": 1e-13, "weight": None, "alpha": 0.5, "personalization": {"a": 2, 1: 2}},
        ),
        (nx.single_source_shortest_path_length, {"source": "a", "cutoff": 2}),
        (nx.single_source_dijkstra_path_length, {"source": (1, 2)}),
        (nx.betweenness_centrality, {"weight": "weight"}),
        (nx.betweenness_centrality, {"normalized": False}),
    ]
    for function, options in calls:
        found = function(graph, backend="understudy", **options)
        assert found == pytest.approx(function(graph, **options), abs=1e-9), function
    directed = nx.weakly_connected_components, nx.strongly_connected_components
    for function in directed if graph.is_directed() else [nx.connected_components]:
        found = function(graph, backend="understudy")
        assert set(map(frozenset, found)) == set(map(frozenset, function(graph)))


def test_communities_are_as_good_as_those_of_networkx():
    graph = nx.karate_club_graph()
    own = nx.community.modularity(graph, nx.community.louvain_communities(graph, seed=1))
    for function, seed in (
        (nx.community.louvain_communities, None),
        (nx.community.leiden_communities, 1),
    ):
        found = function(graph, seed=seed, backend="understudy")
        assert nx.community.modularity(graph, found) >= 0.98 * own


def test_networkx_uses_its_own_code_for_what_is_declined(monkeypatch, tmp_path):
    graph, unequal = graph_of(nx.Graph), {"personalization": {1: 1, 2: 3}}
    expected = nx.pagerank(graph, **unequal)
    with pytest.raises(NotImplementedError):
        nx.pagerank(graph, backend="understudy", **unequal)
    monkeypatch.setattr(_networkx, "_LEAST_WORTHWHILE_EDGES", 0)
    with nx.config.backend_priority(algos=["understudy"]), nx.config(cache_converted_graphs=False):
        assert nx.pagerank(graph, **unequal) == expected
        assert not (tmp_path / "home").exists()
        nx.pagerank(graph)
        assert (tmp_path / "home").exists()


def test_the_listed_functions_are_those_of_the_backend():
    algorithms = nx.utils.backends._registered_algorithms
    assert sorted(algorithms.keys() & vars(_networkx.Backend)) == list(_networkx_info.FUNCTIONS)
