"""Prepares a table in memory for a bundled job, and gives the result its types of id and label."""

import contextlib
import numbers
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from understudy import _columns, _frames
from understudy._columns import Field, Piece, Schema
from understudy._errors import InputError
from understudy._frames import Frame
from understudy._graphs import field_of, listed

TITLE = "the table"

_BLOCK_CELLS = 1 << 20
_SPARSE_ENTRY = np.dtype([("index", "<i8"), ("value", "<f8")])
_CLASS_COLUMNS = ("class", "versus")


def _is_matrix(data: Any) -> bool:
    plain = isinstance(data, np.ndarray) and not isinstance(data, np.ma.MaskedArray)
    return (plain and data.dtype.kind in "biuf") or _frames.library_of(data) == "scipy"


class TableInput:
    """It adjusts `options` to the columns that it sends."""

    def __init__(self, data: Any, options: dict[str, Any], title: str = TITLE) -> None:
        self.library = "pandas"
        self._title = title
        self._matrix: Any = None
        self._fields: list[Field] = []
        self._arrays: list[Any] = []
        self._row_ids: Any = None
        self._id_type = None
        self._class_type: pa.DataType | None = None

        label = options.pop("label", None)
        is_column = label is None or isinstance(label, str | numbers.Integral | tuple)
        chooses = (is_column and label is not None) or options.get("columns") is not None
        chooses = chooses or options.get("id") not in (None, "none")
        if _is_matrix(data) and not chooses:
            self._take_matrix(data)
        elif _frames.library_of(data) == "scipy":
            raise InputError(f"{title}: a sparse matrix has no columns to choose; pass the labels")
        else:
            self._take_frame(Frame(data, title), label if is_column else None, options)
        if not is_column:
            self._add_labels(label, options)

    def _take_matrix(self, matrix: Any) -> None:
        if matrix.ndim != 2 or 0 in matrix.shape or matrix.dtype.kind not in "biuf":
            raise InputError(
                f"{self._title}: it must have rows and columns of real numbers, but has the shape "
                f"{matrix.shape} and the type {matrix.dtype}"
            )
        if isinstance(matrix, np.ndarray):
            kind = "f" if matrix.dtype == np.float32 else "d"
            self._matrix = np.asarray(matrix)
        else:
            kind, self._matrix = "s", matrix.tocsr()
        self._rows = matrix.shape[0]
        self._fields = [Field("", str(matrix.dtype), kind, matrix.shape[1])]

    def _take_frame(self, frame: Frame, label: Any, options: dict[str, Any]) -> None:
        self.library, self._rows = frame.library, frame.rows
        roles = {"label": label, "id": None if options.get("id") == "none" else options.get("id")}
        places = {role: frame.find(column) for role, column in roles.items() if column is not None}
        sent = list(range(len(frame.labels)))
        if options.get("columns") is not None:
            features = [frame.find(column) for column in listed(options["columns"])]
            sent = sorted({*features, *places.values()})
            options["columns"] = [sent.index(at) + 1 for at in features]
        for at in sent:
            column = _frames.arrow_of(frame.columns[at])
            if at == places.get("id"):
                usable = column is not None and _columns.kind_of(column.type) != "x"
                self._row_ids = column if usable else np.asarray(frame.columns[at], dtype=object)
                self._id_type = frame.type_of(at)
                column = pa.array(np.arange(frame.rows))
            if at == places.get("label") and column is not None:
                self._class_type = column.type
            self._fields.append(field_of(frame, at, column))
            self._arrays.append(pa.nulls(frame.rows) if column is None else column)
        options |= {role: sent.index(at) + 1 for role, at in places.items()}

    def _add_labels(self, labels: Any, options: dict[str, Any]) -> None:
        if getattr(labels, "shape", None) == (self._rows, 1):
            labels = np.asarray(labels)[:, 0]
        column = _frames.arrow_of(labels)
        if column is None or len(column) != self._rows:
            raise InputError(
                f"{self._title}: its {self._rows} rows need as many labels of one type"
            )
        named = any(field.name for field in self._fields)
        self._class_type = column.type
        kind = _columns.kind_of(column.type)
        self._fields.append(Field("(label)" if named else "", str(column.type), kind))
        self._arrays.append(column)
        if self._fields[0].kind != "s":
            options["label"] = sum(field.width or 1 for field in self._fields)

    def _matrix_buffers(self, rows: slice) -> tuple[Piece, Piece, Piece]:
        block, kind = self._matrix[rows], self._fields[0].kind
        if kind != "s":
            return b"", b"", np.ascontiguousarray(block, np.float32 if kind == "f" else np.float64)
        block.sum_duplicates()
        entries = np.empty(block.nnz, _SPARSE_ENTRY)
        entries["index"], entries["value"] = block.indices, block.data
        return b"", block.indptr.astype(np.uint64) * entries.itemsize, entries.view(np.uint8)

    def pieces(self) -> Iterator[Piece]:
        yield _columns.encode_schema(Schema(self._rows, self._fields))
        if self._matrix is None:
            yield from _columns.encode_blocks(self._arrays, self._fields)
            return
        step = max(_BLOCK_CELLS * self._rows // max(self._matrix.size, 1), 1)
        for first in range(0, self._rows, step):
            rows = slice(first, min(first + step, self._rows))
            yield _columns.words(rows.stop - first)
            yield from _columns.framed(self._matrix_buffers(rows))
            for labels in self._arrays:
                block = labels[rows].combine_chunks()
                yield from _columns.framed(_columns.buffers_of(block, self._fields[1].kind))

    def frame_of(self, result: pa.Table) -> Any:
        columns = dict(zip(result.column_names, result.columns, strict=True))
        types: dict[str, Any] = {}
        if self._row_ids is not None and "id" in columns:
            rows = columns["id"].cast(pa.int64())
            by_objects = isinstance(self._row_ids, np.ndarray)
            columns["id"] = (
                self._row_ids[rows.to_numpy()] if by_objects else self._row_ids.take(rows)
            )
            types["id"] = self._id_type
        for name in _CLASS_COLUMNS:
            if name in columns and (type_ := self._class_type) is not None:
                type_ = type_.value_type if pa.types.is_dictionary(type_) else type_
                # A model may have classes of another type than these labels.
                with contextlib.suppress(pa.ArrowException):
                    columns[name] = columns[name].cast(type_)
        return _frames.frame_of(self.library, columns, types)

    def take_classes_of(self, model: "TableInput") -> None:
        for field, array in zip(model._fields, model._arrays, strict=False):
            if field.name == _CLASS_COLUMNS[0] and self._class_type is None:
                self._class_type = array.type
