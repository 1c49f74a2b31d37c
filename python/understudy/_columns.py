"""Converts between Apache Arrow and the engine's typed columns.

docs/architecture.md describes the bytes. The C++ library embeds this file for its Parquet helper,
so it may import only pyarrow, and must work without NumPy.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

MAGIC = b"\x89UCOLS\x01\x02"

STORED_TYPES = {
    "4": pa.int32(),
    "i": pa.int64(),
    "u": pa.uint64(),
    "f": pa.float32(),
    "d": pa.float64(),
    "T": pa.float64(),
    "t": pa.large_binary(),
}
_UUIDS = pa.binary(16), pa.uuid()
_TICKS_IN_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}

Piece = Any  # Anything with the buffer protocol.
Read = Callable[[int], Piece]


class Field(NamedTuple):
    name: str
    type_name: str
    kind: str  # A key of STORED_TYPES, "s" for sparse rows, or "x" if it cannot be used.
    width: int = 0  # If not 0, each row is a vector of so many numbers.


class Schema(NamedTuple):
    rows: int
    fields: Sequence[Field]
    vertices: int = 0  # If not 0, the rows are edges among the vertices 1 to this.
    element_names: Sequence[str] = ()


def kind_of(type_: pa.DataType) -> str:
    types = pa.types
    if types.is_dictionary(type_):
        return kind_of(type_.value_type)
    if types.is_boolean(type_) or types.is_null(type_):
        return "4"
    if types.is_integer(type_):
        if type_.bit_width < 32 or type_ == pa.int32():
            return "4"
        return "u" if type_ == pa.uint64() else "i"
    if types.is_floating(type_):
        return "d" if type_.bit_width == 64 else "f"
    if types.is_decimal(type_):
        return "i" if type_.scale == 0 else "d"
    if types.is_timestamp(type_) or types.is_date(type_):
        return "T"
    texts = pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary()
    return "t" if type_ in (*texts, pa.binary_view(), *_UUIDS) else "x"


def words(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}Q", *numbers)


def framed(buffers: Iterable[Piece]) -> Iterator[Piece]:
    """Each buffer after its length, and padded to a multiple of 8 bytes."""
    for buffer in buffers:
        size = memoryview(buffer).nbytes
        yield words(size)
        if size:
            yield buffer
        if size % 8:
            yield bytes(-size % 8)


def encode_schema(schema: Schema) -> bytes:
    def texts(all_: Iterable[str]) -> Iterator[Piece]:
        return framed(text.encode(errors="surrogatepass") for text in all_)

    pieces = [MAGIC, words(schema.rows, schema.vertices, len(schema.fields))]
    for field in schema.fields:
        pieces += [*texts(field[:3]), words(field.width)]
    return b"".join([*pieces, words(len(schema.element_names)), *texts(schema.element_names)])


def _as_stored(array: pa.Array, kind: str) -> pa.Array:
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    if pa.types.is_date(array.type):
        array = array.cast(pa.timestamp("s"))
    if pa.types.is_timestamp(array.type):
        from pyarrow import compute

        ticks = array.cast(pa.int64()).cast(pa.float64(), safe=False)
        return compute.divide(ticks, _TICKS_IN_SECOND[array.type.unit])
    if array.type in _UUIDS:
        from uuid import UUID

        codes = getattr(array, "storage", array).dictionary_encode()
        texts = [str(UUID(bytes=value)) for value in codes.dictionary.to_pylist()]
        array = pa.array(texts, pa.large_string()).take(codes.indices)
    # Arrow's own cast of a decimal does not always give the nearest double.
    if array.type == pa.string_view() or (pa.types.is_decimal(array.type) and kind == "d"):
        array = array.cast(pa.large_string())
    stored = STORED_TYPES[kind]
    return array if array.type == stored else array.cast(stored)


def buffers_of(array: pa.Array, kind: str) -> tuple[Piece, Piece, Piece]:
    """The nulls, offsets and values of one column of a block."""
    if kind == "x":
        return b"", b"", b""
    array = _as_stored(array, kind)
    rows, nulls = len(array), b""
    if array.null_count:
        nulls = array.is_null().cast(pa.uint8()).buffers()[1][:rows]
        array = array.fill_null(b"" if kind == "t" else 0)
    if kind != "t":
        size = array.type.bit_width // 8
        return nulls, b"", array.buffers()[1].slice(array.offset * size, rows * size)
    if array.offset:
        array = pa.concat_arrays([array])
    _, offsets, values = array.buffers()
    (end,) = struct.unpack_from("<Q", offsets, 8 * rows)
    return nulls, offsets[: 8 * (rows + 1)], values[:end] if end else b""


def encode_blocks(columns: Sequence[Any], fields: Sequence[Field]) -> Iterator[Piece]:
    """The blocks that hold these arrays or chunked arrays, which have one length."""
    table = pa.Table.from_arrays(columns, names=[str(at) for at in range(len(columns))])
    for batch in table.to_batches(max_chunksize=1 << 20):
        if batch.num_rows == 0:
            continue
        yield words(batch.num_rows)
        for array, field in zip(batch.columns, fields):  # noqa: B905  (for Python 3.9)
            try:
                yield from framed(buffers_of(array, field.kind))
            except pa.ArrowInvalid as error:
                raise ValueError(f"column '{field.name}' cannot be read: {error}") from None


def read_word(read: Read) -> int:
    word: int = struct.unpack("<Q", read(8))[0]
    return word


def read_buffer(read: Read) -> Piece:
    size = read_word(read)
    return memoryview(read(size + -size % 8))[:size]


def read_schema(read: Read) -> Schema:
    def text() -> str:
        return bytes(read_buffer(read)).decode(errors="replace")

    if bytes(read(len(MAGIC))) != MAGIC:
        raise ValueError("these are not typed columns")
    rows, vertices = read_word(read), read_word(read)
    fields = [Field(text(), text(), text(), read_word(read)) for _ in range(read_word(read))]
    return Schema(rows, fields, vertices, [text() for _ in range(read_word(read))])


def read_block(read: Read, fields: Sequence[Field]) -> list[pa.Array]:
    """Text comes as binary, and vectors as lists of a fixed size. Neither is copied."""
    rows, arrays = read_word(read), []
    for field in fields:
        nulls, offsets, values = (pa.py_buffer(read_buffer(read)) for _ in range(3))
        valid = None
        if nulls.size:
            from pyarrow import compute

            valid = compute.equal(pa.Array.from_buffers(pa.uint8(), rows, [None, nulls]), 0)
            valid = valid.buffers()[1]
        buffers = [valid, offsets, values] if field.kind == "t" else [valid, values]
        array = pa.Array.from_buffers(STORED_TYPES[field.kind], rows * (field.width or 1), buffers)
        arrays.append(
            pa.FixedSizeListArray.from_arrays(array, field.width) if field.width else array
        )
    return arrays


def table_of(schema: Schema, blocks: Sequence[Sequence[pa.Array]]) -> pa.Table:
    """A result as users see it. The elements of vectors become columns, as in a CSV file."""
    columns = {}
    for at, field in enumerate(schema.fields):
        stored = STORED_TYPES[field.kind]
        chunks = [block[at].flatten() if field.width else block[at] for block in blocks]
        column = pa.chunked_array(chunks, stored)
        if field.width:
            flat = column.combine_chunks()
            firsts = pa.array(range(0, len(flat), field.width), pa.int64())
            names = schema.element_names or [f"c{n + 1}" for n in range(field.width)]
            picked = [flat.slice(element).take(firsts) for element in range(field.width)]
            return pa.Table.from_arrays(picked, names=list(names))
        try:
            columns[field.name] = column.cast(pa.large_string()) if field.kind == "t" else column
        except pa.ArrowInvalid:
            raise ValueError(
                f"column '{field.name}' holds text that is not UTF-8; write a .tsv or .jsonl file"
            ) from None
    return pa.table(columns)


def reader_of(memory: Piece) -> Read:
    view, used = memoryview(memory), 0

    def read(size: int) -> memoryview:
        nonlocal used
        used += size
        return view[used - size : used]

    return read


def read_all(memory: Piece) -> tuple[Schema, list[list[pa.Array]]]:
    read = reader_of(memory)
    schema, blocks, rows = read_schema(read), [], 0
    while rows < schema.rows:
        blocks.append(read_block(read, schema.fields))
        rows += len(blocks[-1][0])
    return schema, blocks
