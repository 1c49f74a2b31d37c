"""One view of the columns of a pandas or Polars frame, an Arrow table or a NumPy array."""

import contextlib
import numbers
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from understudy._errors import InputError

_NAMES_SHOWN = 20


def library_of(value: object) -> str:
    """Such as "pandas". A subclass counts as its base."""
    known = ("pandas", "polars", "pyarrow", "scipy", "numpy")
    packages = [base.__module__.partition(".")[0] for base in type(value).__mro__]
    return next((package for package in packages if package in known), "")


def arrow_of(values: Any) -> pa.ChunkedArray | None:
    """None if Arrow has no type for the values. NaN stays a number, except in pandas."""
    if library_of(values) == "polars":
        values = values.to_arrow()
    if library_of(values) == "pandas" and hasattr(values, "sparse"):
        values = values.sparse.to_dense()
    if isinstance(values, np.ndarray) and not values.dtype.isnative:
        values = values.astype(values.dtype.newbyteorder("="))
    if not isinstance(values, pa.Array | pa.ChunkedArray):
        try:
            values = pa.array(values)
        except (pa.ArrowException, OverflowError, TypeError):
            return None
    return values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])


class Frame:
    """`title` names it in messages, as in "the edges"."""

    def __init__(self, data: Any, title: str) -> None:
        self.title = title
        self.library = library_of(data)
        self.labels: list[Any]
        self.columns: list[Any]
        if self.library == "pandas" and data.ndim == 2:
            self.labels = list(data.columns)
            self.columns = [column for _, column in data.items()]
        elif self.library == "polars" and hasattr(data, "get_columns"):
            self.labels, self.columns = data.columns, data.get_columns()
        elif isinstance(data, np.ndarray) and data.dtype.names:
            self.labels = list(data.dtype.names)
            self.columns = [data[name] for name in self.labels]
        elif isinstance(data, np.ndarray) and data.ndim == 2:
            self.labels, self.columns = list(range(data.shape[1])), list(np.asanyarray(data).T)
            self.columns = [column.ravel() for column in self.columns]
        elif hasattr(data, "__arrow_c_stream__") and self.library not in ("pandas", "polars"):
            table = pa.table(data)
            self.library, self.labels, self.columns = "pyarrow", table.column_names, table.columns
        else:
            raise TypeError(
                f"{title} must be a pandas or Polars DataFrame, an Arrow table, a 2-D NumPy array, "
                f"a SciPy sparse matrix or a path, not {type(data).__name__}"
            )
        self.rows = len(self.columns[0]) if self.columns else 0
        numbered = self.labels == list(range(len(self.labels)))
        self.names = ["" if numbered else str(label) for label in self.labels]

    def find(self, column: Any) -> int:
        """The position of a column, from its label or else its position."""
        if self.labels.count(column) > 1:
            raise InputError(f"{self.title}: several columns are named {column!r}")
        if column in self.labels:
            return self.labels.index(column)
        if isinstance(column, numbers.Integral) and -len(self.labels) <= int(column) < len(
            self.labels
        ):
            return int(column) % len(self.labels)
        shown = ", ".join(map(repr, self.labels[:_NAMES_SHOWN]))
        raise InputError(f"{self.title}: there is no column {column!r}; the columns are {shown}")

    def type_of(self, *positions: int) -> Any:
        """The type that these columns share in their library, or None."""
        first, *others = (self.columns[at] for at in positions)
        if self.library == "pyarrow":
            return first.type if all(first.type == other.type for other in others) else None
        if all(first.dtype == other.dtype for other in others):
            return first.dtype
        return "category" if all(str(c.dtype) == "category" for c in (first, *others)) else None


def _pandas_column(column: Any, wanted: Any) -> Any:
    import pandas as pd

    if isinstance(column, np.ndarray):
        return (
            pd.Series(column, dtype=object) if wanted is None else pd.Series(column, dtype=wanted)
        )
    if column.null_count and pa.types.is_integer(column.type):
        name = str(column.type).replace("int", "Int").replace("uInt", "UInt")
        series = column.to_pandas(types_mapper=lambda _: pd.api.types.pandas_dtype(name))
        plain_integers = isinstance(wanted, np.dtype) and wanted.kind in "iu"
        return series if wanted is None or plain_integers else series.astype(wanted)
    series = column.to_pandas()
    if column.null_count and pa.types.is_boolean(column.type):
        return series.astype("boolean")
    numpy_text = isinstance(wanted, np.dtype) and wanted.kind in "UT"
    return series if wanted is None or numpy_text else series.astype(wanted)


def _arrow_column(column: pa.ChunkedArray, wanted: pa.DataType | None) -> pa.ChunkedArray:
    if wanted is None:
        return column
    if not pa.types.is_dictionary(wanted):
        return column.cast(wanted)
    column = column.cast(wanted.value_type).dictionary_encode()
    # Two columns together may have more values than their type of index can count.
    with contextlib.suppress(pa.ArrowInvalid):
        return column.cast(wanted)
    return column


def frame_of(library: str, columns: Mapping[str, Any], types: Mapping[str, Any]) -> Any:
    """A frame of Arrow columns, with `types` from `Frame.type_of`. By default, of pandas."""
    if library == "pyarrow":
        return pa.table({n: _arrow_column(column, types.get(n)) for n, column in columns.items()})
    if library == "polars":
        known = {name: type_ for name, type_ in types.items() if type_ is not None}
        return sys.modules["polars"].from_arrow(pa.table(dict(columns))).cast(known)
    import pandas as pd

    return pd.DataFrame({n: _pandas_column(column, types.get(n)) for n, column in columns.items()})
