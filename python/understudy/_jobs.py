"""The bundled jobs as functions. docs/jobs.md says what each computes.

Each takes a pandas or Polars frame, an Arrow table, a NumPy array, a SciPy sparse matrix or a path.
It returns a Polars frame or an Arrow table if it was given one, and otherwise a pandas frame, with
the columns of the job's CSV output. `understudy.run` also returns the report and the model.
"""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Unpack

from understudy._options import Column, GraphOptions, Options, ReadOptions

Frame = Any


def _call(job: str, data: Any, options: Mapping[str, Any], **parameters: Any) -> Frame:
    from understudy._bundled import run_bundled

    if "output" in options:
        raise TypeError(
            f"{job} returns a frame; call understudy.run({job!r}, ..., output=) for a file"
        )
    return run_bundled(job, data, {**parameters, **options}, wants_model=False).frame


def pagerank(
    edges: Any,
    *,
    damping: float | None = None,
    iterations: int | None = None,
    tolerance: float | None = None,
    weighted: bool = False,
    seeds: Iterable[Hashable] | None = None,
    **options: Unpack[GraphOptions],
) -> Frame:
    """Each vertex's `rank`. With `seeds`, every walk restarts at one of those vertices."""
    return _call(
        "pagerank",
        edges,
        options,
        damping=damping,
        iterations=iterations,
        tolerance=tolerance,
        weighted=weighted,
        seeds=seeds,
    )


def bfs(
    edges: Any,
    source: Hashable,
    *,
    target: Hashable | None = None,
    parents: bool = False,
    **options: Unpack[GraphOptions],
) -> Frame:
    """The `hops` from `source`, or inf. With `target`, only the vertices of one shortest path."""
    return _call("bfs", edges, options, source=source, target=target, parents=parents)


def sssp(
    edges: Any,
    source: Hashable,
    *,
    target: Hashable | None = None,
    parents: bool = False,
    **options: Unpack[GraphOptions],
) -> Frame:
    """The weighted `distance` from `source`, or inf. With `target`, only one shortest path."""
    return _call("sssp", edges, options, source=source, target=target, parents=parents)


def wcc(edges: Any, **options: Unpack[GraphOptions]) -> Frame:
    """Each vertex's weakly connected `component`, named by its least id."""
    return _call("wcc", edges, options)


def scc(edges: Any, **options: Unpack[GraphOptions]) -> Frame:
    """Each vertex's strongly connected `component`, named by its least id."""
    return _call("scc", edges, options)


def kcore(edges: Any, **options: Unpack[GraphOptions]) -> Frame:
    """Each vertex's `core` number."""
    return _call("kcore", edges, options)


def lcc(edges: Any, **options: Unpack[GraphOptions]) -> Frame:
    """Each vertex's local `clustering` coefficient."""
    return _call("lcc", edges, options)


def cdlp(edges: Any, *, iterations: int | None = None, **options: Unpack[GraphOptions]) -> Frame:
    """Each vertex's `label` after label propagation."""
    return _call("cdlp", edges, options, iterations=iterations)


def betweenness(
    edges: Any,
    *,
    samples: int | None = None,
    seed: int | None = None,
    weighted: bool = False,
    **options: Unpack[GraphOptions],
) -> Frame:
    """Each vertex's `betweenness`, not normalised: exact, or estimated from `samples` sources."""
    return _call("betweenness", edges, options, samples=samples, seed=seed, weighted=weighted)


def leiden(
    edges: Any,
    *,
    resolution: float | None = None,
    weighted: bool = False,
    seed: int | None = None,
    iterations: int | None = None,
    restarts: int | None = None,
    **options: Unpack[GraphOptions],
) -> Frame:
    """Each vertex's `community`. Every community is connected."""
    return _call(
        "leiden",
        edges,
        options,
        resolution=resolution,
        weighted=weighted,
        seed=seed,
        iterations=iterations,
        restarts=restarts,
    )


def louvain(
    edges: Any,
    *,
    resolution: float | None = None,
    weighted: bool = False,
    seed: int | None = None,
    iterations: int | None = None,
    restarts: int | None = None,
    **options: Unpack[GraphOptions],
) -> Frame:
    """Each vertex's `community`."""
    return _call(
        "louvain",
        edges,
        options,
        resolution=resolution,
        weighted=weighted,
        seed=seed,
        iterations=iterations,
        restarts=restarts,
    )


def kmeans(
    table: Any,
    clusters: int | None = None,
    *,
    model: Any = None,
    label: Column | None = None,
    id: Column | None = None,
    standardize: bool = False,
    seed: int | None = None,
    restarts: int | None = None,
    iterations: int | None = None,
    tolerance: float | None = None,
    **options: Unpack[ReadOptions],
) -> Frame:
    """Each row's `cluster`. With `model`, it assigns the rows to those centres and fits nothing."""
    return _call(
        "kmeans",
        table,
        options,
        clusters=clusters,
        model=model,
        label=label,
        id=id,
        standardize=standardize,
        seed=seed,
        restarts=restarts,
        iterations=iterations,
        tolerance=tolerance,
    )


def logreg(
    table: Any,
    label: Any = None,
    *,
    model: Any = None,
    id: Column | None = None,
    l2: float | None = None,
    standardize: bool = False,
    iterations: int | None = None,
    tolerance: float | None = None,
    **options: Unpack[ReadOptions],
) -> Frame:
    """Each feature's `coefficient` or, with `model`, each row's `class` and probabilities.

    `label` names a column, or holds one label for each row.
    """
    return _call(
        "logreg",
        table,
        options,
        label=label,
        model=model,
        id=id,
        l2=l2,
        standardize=standardize,
        iterations=iterations,
        tolerance=tolerance,
    )


def heat(
    size: int | None = None, *, iterations: int | None = None, **options: Unpack[Options]
) -> Any:
    """The temperatures of a square grid, as a NumPy array."""
    return _call("heat", None, options, size=size, iterations=iterations)
