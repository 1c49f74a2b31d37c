"""The process in which Apache Arrow reads or writes Parquet for the engine.

The C++ library embeds this file, like _columns.py. Standard input is a socket to the engine. Large
answers go into a file in memory that both processes have open.
"""

from __future__ import annotations

import bisect
import io
import os
import re
import struct
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from understudy import _columns
from understudy._columns import Field, Piece

_REFUSED = 2
_RANGE_WANTED = 2**64 - 1
_GROUP_CELLS = 1 << 21
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


class _RowGroup(NamedTuple):
    first_row: int
    rows: int
    file: int
    number: int


class _Object(io.RawIOBase):
    """An object in a bucket. The engine fetches its bytes, and keeps them for the whole host."""

    def __init__(self, file: int) -> None:
        self._file = file
        self._position = self._size = 0
        self.read(0)

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        wanted = self._size if size < 0 else size
        os.write(0, _columns.words(_RANGE_WANTED, self._file, self._position, wanted))
        self._size, count = struct.unpack("<2Q", _receive(16))
        self._position += count
        return _receive(count)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position


def _open(file: int, path: bytes, metadata: Any = None) -> Any:
    # pyarrow.parquet would also load Arrow's clients for remote file systems, which takes longer
    # than reading a million rows.
    from pyarrow._parquet import ParquetReader

    reader = ParquetReader()
    is_url = path.startswith(b"s3://")
    source = pa.PythonFile(_Object(file), mode="r") if is_url else pa.OSFile(os.fsdecode(path))
    reader.open(source, metadata=metadata, page_checksum_verification=True)
    return reader


def _partitions_of(folder: bytes, path: bytes) -> dict[str, str | None]:
    """Spark and others leave a column out of the files, and put it in folder names: key=value."""
    values: dict[str, str | None] = {}
    for part in os.fsdecode(os.path.dirname(path)[len(folder) :]).split("/"):
        if "=" in part:
            from urllib.parse import unquote

            key, value = part.split("=", 1)
            values[unquote(key)] = None if value == _NULL_PARTITION else unquote(value)
    return values


def _indexes(schema: pa.Schema) -> list[Any]:
    if b"pandas" not in (schema.metadata or {}):
        return []
    return list(schema.pandas_metadata.get("index_columns", []))


def _range_indexes(schema: pa.Schema) -> dict[str, range]:
    """pandas stores an index of evenly spaced numbers only as metadata."""
    ranges = [index for index in _indexes(schema) if not isinstance(index, str)]
    return {str(r["name"]): range(r["start"], r["stop"], r["step"]) for r in ranges}


def _common_kind(kinds: set[str]) -> str | None:
    if len(kinds) == 1:
        return next(iter(kinds))
    if kinds <= set("4i"):
        return "i"
    return "d" if kinds <= set("4ifd") else None


class _Table:
    """The files of one table. Only their footers are read until rows are asked for."""

    def __init__(self, folder: bytes, paths: Sequence[bytes]) -> None:
        self.paths = paths
        self.partitions = [_partitions_of(folder, path) for path in paths]
        self.metadata: list[Any] = []
        self.schemas: list[pa.Schema] = []
        self.file_starts: list[int] = []
        self.groups: list[_RowGroup] = []
        self.rows = 0
        for file, path in enumerate(paths):
            try:
                reader = _open(file, path)
            except (pa.ArrowException, OSError) as error:
                raise ValueError(f"{self._name(file)} is damaged or cut off: {error}") from None
            self.metadata.append(reader.metadata)
            self.schemas.append(reader.schema_arrow)
            self.file_starts.append(self.rows)
            for number in range(reader.num_row_groups):
                rows = reader.metadata.row_group(number).num_rows
                self.groups += [_RowGroup(self.rows, rows, file, number)] if rows else []
                self.rows += rows
        self.group_starts = [group.first_row for group in self.groups]
        # The types of an empty file are often only a guess.
        self.filled = sorted({group.file for group in self.groups}) or [0]
        self.ranges = [_range_indexes(schema) for schema in self.schemas]
        self.fields = [self._field(name) for name in self._names()]

    def _names(self) -> list[str]:
        """A named index of pandas comes first, as in its CSV. One without a name is left out."""
        first = self.filled[0]
        indexes = [i if isinstance(i, str) else i["name"] for i in _indexes(self.schemas[first])]
        stored = [name for name in self.schemas[first].names if name not in indexes]
        names = [*filter(None, indexes), *stored]
        names += [key for key in self.partitions[first] if key not in names]
        return [name for name in map(str, names) if not re.fullmatch(r"__index_level_\d+__", name)]

    def _field(self, name: str) -> Field:
        first = self.filled[0]
        if name not in self.schemas[first].names and name in self.partitions[first]:
            return self._partition(name)
        types = set()
        for file in self.filled:
            if self.schemas[file].get_field_index(name) >= 0:
                types.add(self.schemas[file].field(name).type)
            elif name in self.ranges[file] and name not in self.schemas[file].names:
                types.add(pa.int64())
            else:
                return Field(name, f"(not exactly once in {self._name(file)})", "x")
        types = types - {pa.null()} or types
        kind = _common_kind({_columns.kind_of(type_) for type_ in types})
        return Field(name, " and ".join(sorted(map(str, types))), kind or "x")

    def _name(self, file: int) -> str:
        return os.fsdecode(self.paths[file]) if len(self.paths) > 1 else "the Parquet file"

    def _partition(self, key: str) -> Field:
        values = [self.partitions[file].get(key) for file in self.filled]
        texts = [value for value in values if value is not None]
        if all(re.fullmatch(r"-?(0|[1-9]\d{0,17})", text) for text in texts):
            return Field(key, "int64", "i")
        if all(re.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d+)?", t) for t in texts):
            return Field(key, "double", "d")
        return Field(key, "string", "t")

    def describe(self) -> Iterator[Piece]:
        yield _columns.encode_schema(_columns.Schema(self.rows, self.fields))
        yield _columns.words(*self.file_starts, *(g.first_row + g.rows for g in self.groups))

    def _read_group(self, reader: Any, group: _RowGroup, wanted: Sequence[int]) -> list[Any]:
        names = {self.fields[at].name for at in wanted}
        leaves = [leaf for leaf, path in enumerate(reader.column_paths) if path[0] in names]
        table = reader.read_row_group(group.number, column_indices=leaves, use_threads=False)
        columns = []
        for at in wanted:
            name, _, kind, _ = self.fields[at]
            if name in table.column_names:
                columns.append(table.column(name))
            elif name in self.ranges[group.file]:
                first = group.first_row - self.file_starts[group.file]
                numbers = self.ranges[group.file][name][first : first + group.rows]
                columns.append(pa.array(numbers, pa.int64()))
            else:
                value = pa.array([self.partitions[group.file].get(name)], pa.string())
                columns.append(pa.repeat(value.cast(_columns.STORED_TYPES[kind])[0], group.rows))
        return columns

    def read(self, begin: int, end: int, wanted: Sequence[int]) -> Iterator[Piece]:
        first = bisect.bisect_right(self.group_starts, begin) - 1
        for group in self.groups[max(first, 0) : bisect.bisect_left(self.group_starts, end)]:
            try:
                reader = _open(group.file, self.paths[group.file], self.metadata[group.file])
                columns = self._read_group(reader, group, wanted)
            except (pa.ArrowException, OSError) as error:
                raise ValueError(f"{self._name(group.file)} is damaged: {error}") from None
            if any(len(column) != group.rows for column in columns):
                raise ValueError(f"{self._name(group.file)} is damaged: it lacks some rows")
            rows = slice(max(begin - group.first_row, 0), end - group.first_row)
            yield from _columns.encode_blocks(
                [column[rows] for column in columns], [self.fields[at] for at in wanted]
            )


def _receive(size: int) -> bytes:
    data = sys.stdin.buffer.read(size)
    if len(data) < size:
        os._exit(0)  # The engine has gone.
    return data


def _answer(shared: int, pieces: Iterable[Piece]) -> None:
    with open(shared, "wb", closefd=False) as file:
        file.seek(0)
        file.writelines(pieces)
        size = file.tell()
    os.write(0, _columns.words(size))


def _serve_rows(shared: int) -> None:
    request = _columns.read_buffer(_receive)
    read, paths, used = _columns.reader_of(request), [], 0
    while used < len(request):
        paths.append(bytes(_columns.read_buffer(read)))
        used += 8 + len(paths[-1]) + -len(paths[-1]) % 8
    table = _Table(paths[0], paths[1:])
    _answer(shared, table.describe())
    while True:
        request = _columns.read_buffer(_receive)
        begin, end, *wanted = struct.unpack(f"<{len(request) // 8}Q", request)
        _answer(shared, table.read(begin, end, wanted))


def _write_file() -> None:
    from pyarrow import parquet

    def table_of(blocks: Sequence[Sequence[pa.Array]]) -> pa.Table:
        table = _columns.table_of(schema, blocks)
        plain = [
            f.with_type(pa.string()) if f.type == pa.large_string() else f for f in table.schema
        ]
        return table.cast(pa.schema(plain))

    schema = _columns.read_schema(_receive)
    group_rows = max(_GROUP_CELLS // sum(field.width or 1 for field in schema.fields), 1024)
    blocks: list[list[pa.Array]] = []
    waiting = table_of([])
    with (
        open(0, "wb", closefd=False) as output,
        parquet.ParquetWriter(output, waiting.schema, write_page_checksum=True) as writer,
    ):
        # The row groups are of one size, so that the bytes do not depend on the workers' parts.
        for first in range(0, schema.rows, group_rows):
            rows = min(group_rows, schema.rows - first)
            while waiting.num_rows + sum(len(block[0]) for block in blocks) < rows:
                blocks.append(_columns.read_block(_receive, schema.fields))
            waiting, blocks = pa.concat_tables([waiting, table_of(blocks)]), []
            writer.write_table(waiting.slice(0, rows).combine_chunks(), row_group_size=rows)
            waiting = waiting.slice(rows)


def main(task: str, shared: int) -> None:
    try:
        if task == "read":
            _serve_rows(shared)
        elif task == "write":
            _write_file()
        else:
            import pyarrow._parquet  # noqa: F401  (Arrow can be built without it.)
    except (ValueError, ImportError) as error:
        print(" ".join(str(error).split()), file=sys.stderr, flush=True)
        os._exit(_REFUSED)
    os.write(shared, b"done")
    os._exit(0)
