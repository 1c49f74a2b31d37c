"""Bulk-synchronous jobs that give the same bits after any crash.

import understudy as us

ranks = us.pagerank(edges)            # A bundled job, from a data frame to a data frame.
result = us.run(MyActor(), workers=4)  # A job of your own: see `Actor`.
"""

from understudy._actor import Actor, Counter, Gauge, shares
from understudy._errors import (
    Error,
    FatalError,
    InputError,
    JobError,
    RunWarning,
    Stopped,
    TransientError,
    UnavailableError,
)
from understudy._jobs import (
    betweenness,
    bfs,
    cdlp,
    heat,
    kcore,
    kmeans,
    lcc,
    leiden,
    logreg,
    louvain,
    pagerank,
    scc,
    sssp,
    wcc,
)
from understudy._options import GraphOptions, Options, ReadOptions
from understudy._result import CheckResult, Result
from understudy._run import check, run
from understudy._step import Step

__all__ = [
    "Actor",
    "CheckResult",
    "Counter",
    "Error",
    "FatalError",
    "Gauge",
    "GraphOptions",
    "InputError",
    "JobError",
    "Options",
    "ReadOptions",
    "Result",
    "RunWarning",
    "Step",
    "Stopped",
    "TransientError",
    "UnavailableError",
    "betweenness",
    "bfs",
    "cdlp",
    "check",
    "heat",
    "kcore",
    "kmeans",
    "lcc",
    "leiden",
    "logreg",
    "louvain",
    "pagerank",
    "run",
    "scc",
    "shares",
    "sssp",
    "wcc",
]
