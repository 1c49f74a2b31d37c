"""Prepares a graph in memory for a bundled job, and gives the result the graph's ids."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from understudy import _columns, _frames, _native
from understudy._columns import Field, Piece, Schema
from understudy._errors import InputError
from understudy._frames import Frame
from understudy._vertex_ids import Ids, Positions, encode_ends

TITLE = "the edges"

_ID_COLUMNS = {"id", "parent", "component", "label"}


class Adjacency(NamedTuple):
    """Edges among the vertices 0 to `vertices` - 1, any of which may have none."""

    vertices: int
    sources: "np.ndarray[Any, Any]"
    targets: "np.ndarray[Any, Any]"
    weights: "np.ndarray[Any, Any] | None" = None


def listed(columns: Any) -> Any:
    return columns.split(",") if isinstance(columns, str) else columns


def field_of(frame: Frame, at: int, column: Any) -> Field:
    if column is None:
        return Field(frame.names[at], "of mixed Python objects", "x")
    return Field(frame.names[at], str(column.type), _columns.kind_of(column.type))


def _adjacency_of(matrix: Any) -> Adjacency:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"{TITLE}: a matrix of the shape {matrix.shape} is not square")
    entries = matrix.tocsr()
    if not entries.has_canonical_format:
        entries = entries.copy()
        entries.sum_duplicates()
    entries = entries.tocoo()
    return Adjacency(matrix.shape[0], entries.row, entries.col, entries.data)


def _with_edges_in_rows(array: "np.ndarray[Any, Any]", has_columns: bool) -> Any:
    if array.ndim != 2 or has_columns:
        return array
    rows, columns = array.shape
    if rows == 2 and columns > 3:
        return array.T  # As in PyTorch Geometric.
    if (rows, columns) == (2, 3) or (columns > 3 and rows <= columns):
        raise InputError(
            f"{TITLE}: an array of {rows} by {columns} may be a dense matrix, or have its edges in "
            "columns; pass columns=(0, 1) if each row is an edge, or else a SciPy sparse matrix"
        )
    return array


class GraphInput:
    """It adjusts `options` to the columns that it sends."""

    def __init__(self, data: Any, weighted: bool, options: dict[str, Any]) -> None:
        self._library, self._type, self._vertices = "pandas", None, 0
        self._ids: Ids
        if _frames.library_of(data) == "scipy":
            data = _adjacency_of(data)
        if isinstance(data, Adjacency):
            self._take_adjacency(data, weighted, options)
        else:
            if isinstance(data, np.ndarray):
                data = _with_edges_in_rows(data, options.get("columns") is not None)
            self._take_frame(Frame(data, TITLE), weighted, options)
        options["columns"] = range(1, len(self._fields) + 1)
        encode_vertices(self._ids, options)

    def _take_adjacency(self, graph: Adjacency, weighted: bool, options: dict[str, Any]) -> None:
        for option in "columns", "bipartite", "ids":
            if options.get(option):
                raise InputError(f"{option}= does not apply to a matrix")
        self._ids, self._vertices = Positions(graph.vertices), graph.vertices
        index = np.int32 if graph.vertices < 2**31 else np.int64
        self._arrays = [pa.array(ends.astype(index) + 1) for ends in (graph.sources, graph.targets)]
        if weighted:
            if graph.weights is None or graph.weights.dtype.kind not in "biuf":
                raise InputError(f"{TITLE}: the job needs weights that are real numbers")
            self._arrays.append(pa.array(graph.weights.astype(np.float64, copy=False)))
        self._fields = [
            Field(name, str(array.type), _columns.kind_of(array.type))
            for name, array in zip(("row", "column", "value"), self._arrays, strict=False)
        ]

    def _take_frame(self, frame: Frame, weighted: bool, options: dict[str, Any]) -> None:
        chosen = self._choose(frame, weighted, options)
        self._library = frame.library
        if options.get("bipartite") or options.get("ids"):
            self._ids, arrays = Ids(), [_frames.arrow_of(frame.columns[at]) for at in chosen[:2]]
        else:
            self._ids, arrays = encode_ends(frame, chosen[:2])
            self._type = frame.type_of(*chosen[:2])
        arrays += [_frames.arrow_of(frame.columns[at]) for at in chosen[2:]]
        self._fields = list(map(field_of, itertools.repeat(frame), chosen, arrays))
        self._arrays = [pa.nulls(frame.rows) if array is None else array for array in arrays]

    @staticmethod
    def _choose(frame: Frame, weighted: bool, options: dict[str, Any]) -> list[int]:
        """The engine chooses the columns by the rules that it has for files."""
        given = {"--bipartite": "true"} if options.get("bipartite") else {}
        if (columns := options.get("columns")) is not None:
            given["--columns"] = ",".join(str(frame.find(column) + 1) for column in listed(columns))
        fields = []
        for name, column in zip(frame.names, frame.columns, strict=True):
            head = _frames.arrow_of(column.iloc[:1] if frame.library == "pandas" else column[:1])
            fields.append(Field(name, "", "x" if head is None else _columns.kind_of(head.type)))
        schema = _columns.encode_schema(Schema(0, fields))
        try:
            return _native.edge_columns(schema, TITLE, given, weighted)[: 3 if weighted else 2]
        except ValueError as error:
            raise InputError(str(error)) from None

    def pieces(self) -> Iterator[Piece]:
        yield _columns.encode_schema(Schema(len(self._arrays[0]), self._fields, self._vertices))
        yield from _columns.encode_blocks(self._arrays, self._fields)

    def frame_of(self, result: pa.Table) -> Any:
        columns = dict(zip(result.column_names, result.columns, strict=True))
        ids = _ID_COLUMNS.intersection(columns)
        columns |= {name: self._ids.decode(columns[name]) for name in ids}
        return _frames.frame_of(self._library, columns, dict.fromkeys(ids, self._type))


def encode_vertices(ids: Ids, options: dict[str, Any]) -> None:
    """Turns the options that name vertices into the engine's text."""
    for option in "source", "target":
        if options.get(option) is not None:
            options[option] = ids.encode(options[option])
    if (seeds := options.get("seeds")) is not None:
        if isinstance(seeds, str | dict):
            raise TypeError(f"seeds must be a list of ids, not a {type(seeds).__name__}")
        texts = [ids.encode(seed).replace('"', '""') for seed in seeds]
        if not texts:
            raise InputError("seeds must hold at least one id")
        options["seeds"] = ",".join(f'"{text}"' for text in texts)
