"""Pickles state and messages, without copying their large arrays.

A packed value is a head and some large buffers. The head holds four counts, the sizes of the large
buffers, the place of each buffer that the pickle refers to, the pickle, and the small buffers.
Buffers that overlap in memory are stored once, so views of one array are restored as such.
"""

import functools
import io
import pickle
import struct
import sys
import types
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

from understudy import _actor, _arrays, _decorators, _native
from understudy._arrays import ALIGNMENT, Reduced

_LEAST_LARGE_BYTES = 1 << 16
_COUNTS = struct.Struct("<4Q")  # Bytes of the head, large buffers, references, bytes of the pickle.


class Definitions:
    """The classes and functions of a script or notebook, which no process can import.

    They reach the workers once, and pickles then refer to them by name. So a checkpoint holds no
    code, and a worker's result is an instance of the caller's own class.
    """

    def __init__(self, by_name: Mapping[str, Any] | None = None) -> None:
        self.by_name: dict[str, Any] = {}
        self.names: dict[int, str] = {}
        for name, definition in (by_name or {}).items():
            self.add(name, definition)

    def add(self, name: str, definition: Any) -> None:
        self.by_name[name] = definition
        self.names[id(definition)] = name

    def find(self, name: str) -> Any:
        if name not in self.by_name:
            raise pickle.UnpicklingError(f"the job no longer uses {name}, but its state does")
        return self.by_name[name]


def _definition(name: str) -> Any:
    """Stands for `Definitions.find` in a pickle."""
    raise pickle.UnpicklingError(f"{name} is defined only within its job")


def _apart(head: bytes, *large: Any) -> Any:
    """Stands for `_unpack_apart` in a pickle."""
    raise pickle.UnpicklingError("this value can be loaded only within its job")


def _unpack_apart(definitions: Definitions, head: bytes, *large: Any) -> Any:
    return unpack(head, list(map(_aligned_copy, large)), definitions)


def _is_of_pandas(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame | pandas.Series)


def own_share(data: Any) -> Any:
    host = _actor.current_host
    assert host is not None
    rows = data.shape[0] if hasattr(data, "shape") else len(data)
    begin, end = (rows * worker // host.workers for worker in (host.worker, host.worker + 1))
    if isinstance(data, np.ndarray):
        return data[begin:end].copy()
    if _arrays.is_tensor(data):
        return data[begin:end].clone()
    if hasattr(data, "tocsr"):
        return data.tocsr()[begin:end].copy()
    # A slice of Arrow's memory would be pickled with all of it.
    return data.take(np.arange(begin, end)) if hasattr(data, "take") else data[begin:end]


class Packed(NamedTuple):
    head: bytes
    large: list[memoryview]
    owners: list[Any]

    @property
    def buffers(self) -> list[Any]:
        return [self.head, *self.large]

    def pieces(self) -> list[Any]:
        """The bytes that `read_packed` reads. They are valid only while this object lives."""
        pieces: list[Any] = [self.head]
        for buffer in self.large:
            pieces += buffer, bytes(-len(buffer) % ALIGNMENT)
        return pieces

    def joined(self) -> bytes:
        return b"".join(self.pieces())


class Reducer:
    """What all picklers here do differently from cloudpickle."""

    def __init__(self, definitions: Definitions, compact: bool) -> None:
        self.definitions = definitions
        self.arrays = _arrays.ArrayReducer(compact)
        self.buffers: list[pickle.PickleBuffer] = []
        self.parts_frames = True
        self._merges = True
        self._pickler = CanonicalPickler if compact else _StatePickler
        self._compact = compact
        self._in_shares: set[int] = set()

    def reduce(self, value: Any) -> Any:
        if (rebuilt := _decorators.reduce(value)) is not None:
            return rebuilt
        if isinstance(value, type | types.FunctionType) or type(value) is object:
            name = self.definitions.names.get(id(value))
            return NotImplemented if name is None else (_definition, (name,))
        if type(value) is _actor.Shares:
            data = value.data
            if _arrays.is_plain_tensor(data):
                function, arguments, *_ = self.arrays.reduce_tensor(data, compact=True)
                data = Reduced(function, *arguments)
            self._in_shares.add(id(data))
            return own_share, (data,)
        if self.parts_frames and _is_of_pandas(value) and id(value) not in self._in_shares:
            return self._reduce_apart(value)
        return self.arrays.reduce(value)

    def _reduce_apart(self, frame: Any) -> tuple[Any, ...]:
        """pandas shares memory until a write, but would not know of that after a restore."""
        inner = Reducer(self.definitions, self._compact)
        inner.parts_frames = inner._merges = False
        packed = pack_with(self._pickler, frame, inner)
        self.arrays.owners.append(packed)
        return _apart, (packed.head, *map(pickle.PickleBuffer, packed.large))

    def packed(self, pickled: bytes) -> Packed:
        blocks = [buffer.raw() for buffer in self.buffers]
        references = [(at, 0, len(block)) for at, block in enumerate(blocks)]
        if self._merges and len(blocks) > 1:
            blocks, references = _merge(blocks)
        # The largest come first, so that their numbers seldom change between checkpoints.
        large = [at for at, block in enumerate(blocks) if len(block) >= _LEAST_LARGE_BYTES]
        large.sort(key=lambda at: -len(blocks[at]))
        places = {at: (number + 1, 0) for number, at in enumerate(large)}
        size = _COUNTS.size + 8 * (len(large) + 3 * len(references)) + len(pickled)
        small: list[Any] = [pickled]
        for at, block in enumerate(blocks):
            if at not in places:
                small += bytes(-size % ALIGNMENT), block
                places[at] = 0, size + -size % ALIGNMENT
                size = places[at][1] + len(block)
        table = [len(blocks[at]) for at in large]
        for at, offset, length in references:
            table += places[at][0], places[at][1] + offset, length
        padding = bytes(-size % ALIGNMENT)
        counts = _COUNTS.pack(size + len(padding), len(large), len(references), len(pickled))
        head = b"".join([counts, struct.pack(f"<{len(table)}Q", *table), *small, padding])
        return Packed(head, [blocks[at] for at in large], [self.arrays.owners, self.buffers])


def _merge(buffers: Sequence[memoryview]) -> tuple[list[memoryview], list[tuple[int, int, int]]]:
    """The runs of memory that the buffers cover, and each buffer's run, offset and length."""
    starts = [_native.address_of(buffer) for buffer in buffers]
    runs: list[list[int]] = []
    run_of = [0] * len(buffers)
    for at in sorted(range(len(buffers)), key=starts.__getitem__):
        end = starts[at] + len(buffers[at])
        if not buffers[at].nbytes:
            run_of[at] = -1
            continue
        if not runs or starts[at] >= runs[-1][1]:
            runs.append([starts[at], end])
        runs[-1][1] = max(runs[-1][1], end)
        run_of[at] = len(runs) - 1
    runs.append([0, 0])  # For the empty buffers.
    # Addresses differ from run to run, so the order is that of the first use.
    numbers = {run: number for number, run in enumerate(dict.fromkeys(run_of))}
    blocks = [_native.memory_at(runs[run][0], runs[run][1] - runs[run][0]) for run in numbers]
    return blocks, [
        (numbers[run], start - runs[run][0] if run >= 0 else 0, len(buffer))
        for run, start, buffer in zip(run_of, starts, buffers, strict=True)
    ]


class _StatePickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, reducer: Reducer) -> None:
        super().__init__(file, protocol=5, buffer_callback=reducer.buffers.append)
        self._reducer = reducer

    def reducer_override(self, value: Any) -> Any:
        reduced = self._reducer.reduce(value)
        return super().reducer_override(value) if reduced is NotImplemented else reduced


class CanonicalPickler(pickle._Pickler):
    """Its bytes do not depend on which equal strings or tuples are one object.

    That differs between a worker and its replacement, whose messages must be the same.
    """

    dispatch_table = cloudpickle.Pickler.dispatch_table

    def __init__(self, file: io.BytesIO, reducer: Reducer) -> None:
        super().__init__(file, protocol=5, buffer_callback=reducer.buffers.append)
        self.reducer = reducer
        self._cloudpickler = cloudpickle.Pickler(io.BytesIO())

    def memoize(self, value: Any) -> None:
        if not isinstance(value, str | bytes | tuple | np.dtype | np.generic):
            super().memoize(value)  # type: ignore[misc]

    def reducer_override(self, value: Any) -> Any:
        reduced = self.reducer.reduce(value)
        return self._cloudpickler.reducer_override(value) if reduced is NotImplemented else reduced


class _NotPlainData(Exception):
    pass


class _PlainDataPickler(pickle.Pickler):
    """The same for containers of numbers, text and arrays, and many times as fast."""

    def __init__(self, file: io.BytesIO, reducer: Reducer) -> None:
        super().__init__(file, protocol=5, buffer_callback=reducer.buffers.append)
        self.fast = True
        self._reducer = reducer

    def reducer_override(self, value: Any) -> Any:
        if type(value) is np.ndarray or _arrays.is_tensor(value):
            return self._reducer.reduce(value)
        if isinstance(value, np.generic | np.dtype | Reduced | complex):
            return NotImplemented
        module = getattr(value, "__module__", None) or ""
        if callable(value) and module.partition(".")[0] in ("numpy", "understudy"):
            return NotImplemented
        raise _NotPlainData


def pack_with(
    pickler: Callable[[io.BytesIO, Reducer], Any], value: Any, reducer: Reducer
) -> Packed:
    file = io.BytesIO()
    pickler(file, reducer).dump(value)
    return reducer.packed(file.getvalue())


def pack_state(value: Any, definitions: Definitions) -> Packed:
    return pack_with(_StatePickler, value, Reducer(definitions, compact=False))


def pack_message(value: Any, definitions: Definitions) -> Packed:
    try:
        return pack_with(_PlainDataPickler, value, Reducer(definitions, compact=True))
    except (_NotPlainData, ValueError, RecursionError):  # The last two are for a cycle.
        return pack_with(CanonicalPickler, value, Reducer(definitions, compact=True))


class _Unpickler(pickle.Unpickler):
    definitions: Definitions

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (__name__, _definition.__name__):
            return self.definitions.find
        if (module, name) == (__name__, _apart.__name__):
            return functools.partial(_unpack_apart, self.definitions)
        return super().find_class(module, name)


def large_sizes(head: Any) -> tuple[int, ...]:
    return struct.unpack_from(f"<{_COUNTS.unpack_from(head)[1]}Q", head, _COUNTS.size)


def _aligned_copy(data: Any) -> memoryview:
    source = memoryview(data).cast("B")
    room = _arrays.aligned(len(source))
    room[:] = source
    return room


def unpack(head: Any, large: Sequence[memoryview], definitions: Definitions) -> Any:
    """The arrays use the memory that is given, unless `head` is bytes. It must be aligned."""
    _, large_count, reference_count, pickle_size = _COUNTS.unpack_from(head)
    start = _COUNTS.size + 8 * large_count
    table = struct.unpack_from(f"<{3 * reference_count}Q", head, start)
    start += 8 * len(table)
    blocks = [_aligned_copy(head) if table and isinstance(head, bytes) else head, *large]
    buffers = [
        blocks[table[at]][table[at + 1] : table[at + 1] + table[at + 2]]
        for at in range(0, len(table), 3)
    ]
    unpickler = _Unpickler(io.BytesIO(head[start : start + pickle_size]), buffers=buffers)
    unpickler.definitions = definitions
    return unpickler.load()


def read_packed(memory: memoryview) -> Iterator[tuple[memoryview, list[memoryview]]]:
    """The head and large buffers of each value whose `pieces` lie in `memory`."""
    start = 0
    while start < len(memory):
        head = memory[start : start + _COUNTS.unpack_from(memory, start)[0]]
        start += len(head)
        large = []
        for size in large_sizes(head):
            large.append(memory[start : start + size])
            start += size + -size % ALIGNMENT
        yield head, large


def unpack_copy(data: Any, definitions: Definitions) -> Any:
    return unpack(*next(read_packed(_aligned_copy(data))), definitions)
