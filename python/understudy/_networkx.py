"""The NetworkX backend.

A function raises NotImplementedError for arguments that it cannot honour, and for those that are in
error. NetworkX then runs its own code, which also raises its own exceptions.
"""

import graphlib
import math
import numbers
from collections.abc import Hashable, Iterator
from typing import Any

import networkx as nx
import numpy as np

from understudy._bundled import run_bundled
from understudy._graphs import Adjacency
from understudy._result import Result

# Below this, starting a run takes longer than NetworkX does.
_LEAST_WORTHWHILE_EDGES = 100_000
_SLOW_IN_NETWORKX = ("betweenness_centrality", "leiden_communities")


def _decline_if(condition: object, reason: str) -> None:
    if condition:
        raise NotImplementedError(f"the understudy backend does not take {reason}")


class Graph:
    """It reads its NetworkX graph at each call, so a cached conversion is never out of date."""

    __networkx_backend__ = "understudy"

    def __init__(self, graph: Any) -> None:
        self.original = graph

    def is_directed(self) -> bool:
        return bool(self.original.is_directed())

    def is_multigraph(self) -> bool:
        return bool(self.original.is_multigraph())

    def __len__(self) -> int:
        return len(self.original)

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.original)

    def __contains__(self, node: object) -> bool:
        return node in self.original


class _Call:
    """One run on a graph whose nodes are numbered in their order."""

    def __init__(self, graph: Graph, weight: Any = None) -> None:
        self.graph = graph.original
        # NetworkX would warn at the next call that its cached conversion may be out of date.
        (getattr(self.graph, "__networkx_cache__", None) or {}).get("backends", {}).pop(
            "understudy", 0
        )
        _decline_if(len(self.graph) == 0, "an empty graph")
        _decline_if(callable(weight), "a function as the weight")
        self.nodes = list(self.graph)
        self.number = {node: at for at, node in enumerate(self.nodes)}
        self.weights: np.ndarray[Any, Any] | None = None
        self.whole_weights = True
        if weight is None:
            edges = list(self.graph.edges())
        else:
            edges = list(self.graph.edges(data=weight, default=1))
            self._take_weights([edge[2] for edge in edges])
        self.ends = [
            np.fromiter((self.number[edge[end]] for edge in edges), np.int64, len(edges))
            for end in (0, 1)
        ]

    def _take_weights(self, weights: list[Any]) -> None:
        types = set(map(type, weights))
        _decline_if(
            not all(issubclass(t, numbers.Integral | float | np.floating) for t in types),
            "such weights",
        )
        self.whole_weights = all(issubclass(type_, numbers.Integral) for type_ in types)
        _decline_if(
            self.whole_weights and sum(map(abs, map(int, weights))) >= 2**53, "such weights"
        )
        self.weights = np.array(weights, np.float64)
        usable = np.isfinite(self.weights) & (self.weights >= 0)
        _decline_if(not usable.all(), "weights that are negative or not finite")

    def run(self, job: str, **options: Any) -> Result:
        if not self.graph.is_directed():
            options["undirected"] = True
        if self.weights is not None and job != "sssp":
            options["weighted"] = True
        graph = Adjacency(len(self.nodes), self.ends[0], self.ends[1], self.weights)
        return run_bundled(job, graph, options, wants_model=False)

    def by_node(self, result: Result, scale: float = 1) -> dict[Hashable, Any]:
        return dict(zip(self.nodes, (result.frame.iloc[:, 1] * scale).tolist(), strict=True))

    def groups(self, job: str, **options: Any) -> list[set[Hashable]]:
        groups: dict[int, set[Hashable]] = {}
        for node, group in self.by_node(self.run(job, **options)).items():
            groups.setdefault(group, set()).add(node)
        return list(groups.values())

    def distances(self, job: str, source: Hashable, cutoff: float | None) -> dict[Hashable, Any]:
        _decline_if(source not in self.graph, "a source that is not in the graph")
        found = self.by_node(self.run(job, source=self.number[source]))
        most = math.inf if cutoff is None else cutoff
        convert = int if self.whole_weights else float
        reached = sorted((pair for pair in found.items() if pair[1] < math.inf), key=lambda p: p[1])
        return {source: 0} | {n: convert(far) for n, far in reached if far <= most and n != source}


def _components(graph: Graph, job: str, directed: bool) -> list[set[Hashable]]:
    _decline_if(graph.is_directed() != directed, "this kind of graph")
    return _Call(graph).groups(job) if len(graph) else []


def _is_given(seed: Any) -> bool:
    """NetworkX replaces a missing seed with the global generator."""
    return seed is not None and seed is not nx.utils.create_py_random_state(None)


def _communities(
    job: str, graph: Graph, weight: Any, resolution: float, max_level: int | None, seed: int
) -> list[set[Hashable]]:
    _decline_if(graph.is_directed(), "a directed graph")
    _decline_if(max_level is not None, "max_level")
    _decline_if(not 0 <= resolution < math.inf, "this resolution")
    return _Call(graph, weight).groups(
        job, resolution=resolution, seed=seed, repeats="sum" if weight else "keep"
    )


class Backend:
    """The functions have NetworkX's signatures."""

    @staticmethod
    def convert_from_nx(graph: Any, *arguments: Any, **options: Any) -> Graph:
        return graph if isinstance(graph, Graph) else Graph(graph)

    @staticmethod
    def convert_to_nx(value: Any, *, name: str | None = None) -> Any:
        return value.original if isinstance(value, Graph) else value

    @staticmethod
    def should_run(name: str, arguments: tuple[Any, ...], options: dict[str, Any]) -> bool | str:
        graph = arguments[0] if arguments else options["G"]
        if isinstance(graph, Graph) or name in _SLOW_IN_NETWORKX:
            return True
        return graph.number_of_edges() >= _LEAST_WORTHWHILE_EDGES or "the graph is small"

    @staticmethod
    def pagerank(
        G: Graph,
        alpha: float = 0.85,
        personalization: dict[Hashable, float] | None = None,
        max_iter: int = 100,
        tol: float = 1e-6,
        nstart: Any = None,
        weight: Any = "weight",
        dangling: Any = None,
    ) -> dict[Hashable, float]:
        _decline_if(nstart is not None or dangling is not None, "nstart or dangling")
        _decline_if(not 0 <= alpha <= 0.999 or tol < 0, "this alpha or tol")
        call, seeds = _Call(G, weight), None
        if personalization is not None:
            shares = {
                n: share for n, share in personalization.items() if share and n in call.number
            }
            _decline_if(len(set(shares.values())) != 1, "unequal shares in personalization")
            seeds = [call.number[node] for node in shares]
        repeats = "keep" if weight is None and G.is_multigraph() else None
        tolerance = min(len(G) * tol, 1)
        result = call.run(
            "pagerank", damping=alpha, tolerance=tolerance, seeds=seeds, repeats=repeats
        )
        # The job spreads the rank in its first superstep, and notices convergence one round late.
        if result.report["supersteps"] - 2 > max_iter:
            raise nx.PowerIterationFailedConvergence(max_iter)
        return call.by_node(result)

    @staticmethod
    def single_source_shortest_path_length(
        G: Graph, source: Hashable, cutoff: int | None = None
    ) -> dict[Hashable, int]:
        _decline_if(not isinstance(cutoff, numbers.Integral | None), "a cutoff that is not whole")
        return _Call(G).distances("bfs", source, cutoff)

    @staticmethod
    def single_source_dijkstra_path_length(
        G: Graph, source: Hashable, cutoff: float | None = None, weight: Any = "weight"
    ) -> dict[Hashable, float]:
        return _Call(G, weight).distances("bfs" if weight is None else "sssp", source, cutoff)

    @staticmethod
    def connected_components(G: Graph) -> Iterator[set[Hashable]]:
        return iter(_components(G, "wcc", directed=False))

    @staticmethod
    def weakly_connected_components(G: Graph) -> Iterator[set[Hashable]]:
        return iter(_components(G, "wcc", directed=True))

    @staticmethod
    def strongly_connected_components(G: Graph) -> Iterator[set[Hashable]]:
        """As from NetworkX, each component comes after all those that it leads to."""
        components = _components(G, "scc", directed=True)
        number = {node: at for at, component in enumerate(components) for node in component}
        successors: dict[int, set[int]] = {at: set() for at in range(len(components))}
        for source, target in G.original.edges():
            if number[source] != number[target]:
                successors[number[source]].add(number[target])
        return (components[at] for at in graphlib.TopologicalSorter(successors).static_order())

    @staticmethod
    def number_connected_components(G: Graph) -> int:
        return len(_components(G, "wcc", directed=False))

    @staticmethod
    def number_weakly_connected_components(G: Graph) -> int:
        return len(_components(G, "wcc", directed=True))

    @staticmethod
    def number_strongly_connected_components(G: Graph) -> int:
        return len(_components(G, "scc", directed=True))

    @staticmethod
    def core_number(G: Graph) -> dict[Hashable, int]:
        _decline_if(G.is_multigraph() or nx.number_of_selfloops(G.original), "loops or repeats")
        call = _Call(G)
        # NetworkX adds a node's in-degree and out-degree, so a pair of opposite edges counts twice.
        return call.by_node(call.run("kcore", repeats="keep" if G.is_directed() else None))

    @staticmethod
    def clustering(G: Graph, nodes: Any = None, weight: Any = None) -> dict[Hashable, float]:
        _decline_if(G.is_directed() or G.is_multigraph(), "this kind of graph")
        _decline_if(nodes is not None or weight is not None, "nodes or weight")
        call = _Call(G)
        return call.by_node(call.run("lcc"))

    @staticmethod
    def betweenness_centrality(
        G: Graph,
        k: int | None = None,
        normalized: bool = True,
        weight: Any = None,
        endpoints: bool = False,
        seed: Any = None,
    ) -> dict[Hashable, float]:
        _decline_if(k is not None or endpoints, "k or endpoints")
        call, pairs = _Call(G, weight), (len(G) - 1) * (len(G) - 2)
        # NetworkX compares path lengths exactly, and the job within their rounding errors.
        _decline_if(not call.whole_weights, "weights that are not whole numbers")
        _decline_if(call.weights is not None and not call.weights.all(), "weights of 0")
        _decline_if(call.weights is not None and call.weights.sum() > 1e9, "such large weights")
        scale = (1 if G.is_directed() else 2) / pairs if normalized and pairs else 1
        return call.by_node(call.run("betweenness"), scale)

    @staticmethod
    def louvain_communities(
        G: Graph,
        weight: Any = "weight",
        resolution: float = 1,
        threshold: float = 1e-7,
        max_level: int | None = None,
        seed: Any = None,
    ) -> list[set[Hashable]]:
        _decline_if(threshold != 1e-7, "threshold")
        _decline_if(
            _is_given(seed),
            "a seed, which stands for the partition that NetworkX's own code finds with it; "
            "without one, the backend's result is the same in every call",
        )
        return _communities("louvain", G, weight, resolution, max_level, 0)

    @staticmethod
    def leiden_communities(
        G: Graph,
        weight: Any = "weight",
        resolution: float = 1,
        max_level: int | None = None,
        seed: Any = None,
    ) -> list[set[Hashable]]:
        number = nx.utils.create_py_random_state(seed).randrange(2**31) if _is_given(seed) else 0
        return _communities("leiden", G, weight, resolution, max_level, number)
