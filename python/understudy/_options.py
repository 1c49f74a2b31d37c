"""Turns keyword arguments into the command line's options."""

import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from typing import Any, Literal, TypedDict

Path = str | os.PathLike[str]
Time = str | float | timedelta
Column = str | int
"""A column's name, or its position from 0."""


class Options(TypedDict, total=False):
    """The options of `understudy run`, with underscores in place of dashes."""

    workers: int
    processes: int
    threads: int
    device: Literal["auto", "cpu", "cuda", "prefer-cuda"]
    transport: Literal["shared-memory", "tls"]
    recovery: Literal["confined", "global", "off"]
    checkpoint_every: int | str | timedelta
    keep_checkpoints: int
    keep_final: bool
    log_budget: int | str
    log_memory: int | str
    run_dir: Path
    fresh: bool
    max_restarts: int
    restart_window: Time
    heartbeat_timeout: Time
    superstep_timeout: Time
    fault: str | Sequence[str]
    wrap: str
    name: str
    no_registry: bool
    quiet: bool
    report: Path
    events: Path
    trace: Path
    metrics: int | str
    listen: str
    nodes: int
    hosts: str | Sequence[str]
    ssh: str
    ports: str
    key: Path
    scratch_dir: Path
    join_timeout: Time
    failover: Literal["on", "off"]
    rebalance: Literal["on", "off"]


class ReadOptions(Options, total=False):
    """Also the options on reading. Those from `format` on describe a file."""

    columns: Sequence[Column]
    max_bad_records: int | str
    bad_records: Path
    format: str
    delimiter: str
    header: bool
    decimal: Literal["point", "comma"]
    comment: str
    quotes: Literal["on", "off"]
    encoding: str
    from_result: Literal["csv", "tsv"]


class GraphOptions(ReadOptions, total=False):
    """Also the options of every graph job."""

    undirected: bool
    directed: bool
    multigraph: bool
    bipartite: bool
    repeats: Literal["sum", "min", "max", "keep"]
    self_loops: Literal["keep", "drop"]
    ids: Literal["numbers", "text"]
    ignore_edge_count: bool
    top: int


def _text_of(value: Any) -> str:
    if isinstance(value, timedelta):
        return f"{value.total_seconds():f}s"
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Iterable):
        return ",".join(map(_text_of, value))
    return str(value)


def words_of(options: Mapping[str, Any]) -> list[str]:
    """None and False leave an option out. The engine refuses those that it does not know."""
    words = []
    for name, value in options.items():
        option = "--" + name.replace("_", "-")
        if getattr(value, "shape", None) == ():
            value = value.item()
        if value is None or value is False:
            words += ["--no-header"] if name == "header" and value is False else []
        elif value is True:
            words.append(option)
        elif name == "fault" and not isinstance(value, str):
            words += [f"{option}={fault}" for fault in value]
        elif name == "output":
            words += ["-o", _text_of(value)]
        elif name in ("inputs", "outputs"):
            words += [f"{option[:-1]}={key}={_text_of(path)}" for key, path in value.items()]
        else:
            words.append(f"{option}={_text_of(value)}")
    return words
