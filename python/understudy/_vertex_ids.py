"""Maps the ids of a frame to those that the engine reads, which are integers or text, and back."""

import contextlib
import operator
from typing import Any

import numpy as np
import pyarrow as pa

from understudy import _columns
from understudy._errors import InputError
from understudy._frames import Frame, arrow_of


class Ids:
    """Integers and text, which the engine takes as they are."""

    def __init__(self, type_: pa.DataType | None = None) -> None:
        self._type = type_

    def encode(self, vertex: Any) -> str:
        whole = isinstance(vertex, float) and vertex.is_integer()
        return str(int(vertex) if whole else vertex)

    def decode(self, column: pa.ChunkedArray) -> Any:
        return column if self._type is None else column.cast(self._type)


class Positions(Ids):
    """The vertices 0 to n - 1. The engine counts declared vertices from 1."""

    def __init__(self, count: int) -> None:
        self._count = count

    def encode(self, vertex: Any) -> str:
        if not 0 <= operator.index(vertex) < self._count:
            raise InputError(f"the vertex {vertex} is not among 0 to {self._count - 1}")
        return str(vertex + 1)

    def decode(self, column: pa.ChunkedArray) -> Any:
        from pyarrow import compute

        return compute.subtract(column, 1)


class RankedIds(Ids):
    """Ids of any other Arrow type, such as times. The engine gets their ranks."""

    def __init__(self, values: pa.Array) -> None:
        self._values = values

    def encode(self, vertex: Any) -> str:
        with contextlib.suppress(pa.ArrowException, OverflowError, TypeError):
            rank = self._values.index(pa.scalar(vertex, self._values.type)).as_py()
            if rank >= 0:
                return str(rank)
        raise InputError(f"the vertex {vertex!r} is not in the graph")

    def decode(self, column: pa.ChunkedArray) -> Any:
        return pa.chunked_array([self._values]).take(column)


class ObjectIds(Ids):
    """Python objects, such as tuples. The engine gets their numbers in the order of appearance."""

    def __init__(self, values: "np.ndarray[Any, Any]") -> None:
        self._values = np.concatenate([values, np.array([None])])

    def encode(self, vertex: Any) -> str:
        try:
            return str(self._values[:-1].tolist().index(vertex))
        except ValueError:
            raise InputError(f"the vertex {vertex!r} is not in the graph") from None

    def decode(self, column: pa.ChunkedArray) -> Any:
        return self._values[column.fill_null(-1).to_numpy()]


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column


def _is_text(type_: pa.DataType) -> bool:
    return type_ in (pa.string(), pa.large_string(), pa.string_view())


def _as_objects(frame: Frame, ends: list[int]) -> tuple[Ids, list[Any]]:
    import pandas as pd

    both = np.concatenate([np.asarray(frame.columns[at], dtype=object) for at in ends])
    try:
        codes, values = pd.factorize(both)
    except TypeError as error:
        raise InputError(
            f"{frame.title}: an id must be hashable, but there is an {error}"
        ) from None
    return ObjectIds(values), [pa.array(half, mask=half < 0) for half in np.split(codes, 2)]


def _as_ranks(frame: Frame, ends: list[int], columns: list[Any]) -> tuple[Ids, list[Any]]:
    from pyarrow import compute

    if pa.types.is_floating(columns[0].type):
        columns = [
            compute.if_else(compute.is_nan(c), None, compute.add(c, c.type.to_pandas_dtype()(0)))
            for c in columns
        ]
    try:
        both = pa.chunked_array(columns[0].chunks + columns[1].chunks, columns[0].type)
        values = both.unique().drop_null().sort()
        return RankedIds(values), [compute.index_in(column, values) for column in columns]
    except pa.ArrowNotImplementedError:
        name, type_ = frame.labels[ends[0]], columns[0].type
        raise InputError(f"{frame.title}: column {name!r} holds {type_}, which is no id") from None


def _common_type(frame: Frame, ends: list[int], types: list[pa.DataType]) -> pa.DataType:
    if types[0] == types[1] or pa.null() in types:
        return types[1] if types[0] == pa.null() else types[0]
    if all(map(_is_text, types)):
        return pa.large_string()
    # In pandas, one missing value makes a column of integers one of floats.
    if all(pa.types.is_integer(type_) or pa.types.is_floating(type_) for type_ in types):
        return pa.int64() if all(map(pa.types.is_integer, types)) else pa.float64()
    names = [frame.labels[at] for at in ends]
    raise InputError(
        f"{frame.title}: column {names[0]!r} holds {types[0]} and column {names[1]!r} holds "
        f"{types[1]}; give both ends of an edge one type, or pass bipartite=True"
    )


def encode_ends(frame: Frame, ends: list[int]) -> tuple[Ids, list[Any]]:
    """The two columns as the engine is to read them."""
    converted = [arrow_of(frame.columns[at]) for at in ends]
    columns = [_plain(column) for column in converted if column is not None]
    holds_objects = any(
        getattr(frame.columns[at], "dtype", None) == "O"
        for at in ends
        if frame.library in ("pandas", "numpy")
    )
    kinds = {_columns.kind_of(column.type) for column in columns}
    if (
        len(columns) < 2
        or (holds_objects and len(kinds) > 1)
        or (frame.library in ("pandas", "numpy") and "x" in kinds)
    ):
        return _as_objects(frame, ends)
    type_ = _common_type(frame, ends, [column.type for column in columns])
    try:
        columns = [column if column.type == type_ else column.cast(type_) for column in columns]
    except pa.ArrowInvalid as error:
        names = " and ".join(repr(frame.labels[at]) for at in ends)
        raise InputError(f"{frame.title}: columns {names} need one type: {error}") from None
    if _is_text(type_) or type_ == pa.null():
        return Ids(), columns
    if pa.types.is_integer(type_):
        with contextlib.suppress(pa.ArrowInvalid):
            signed = type_ != pa.uint64()
            return Ids(type_), columns if signed else [c.cast(pa.int64()) for c in columns]
    return _as_ranks(frame, ends, columns)
