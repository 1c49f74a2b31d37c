"""One superstep of an actor, with its collectives."""

import functools
import operator
import sys
import zlib
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from understudy._errors import FatalError, TransientError

if TYPE_CHECKING:
    from understudy._worker import Host

_Value = TypeVar("_Value")
Operator = Literal["sum", "min", "max"] | Callable[[Any, Any], Any]

# The values of the engine's `Call::Operator`.
_CODES = {"sum": 1, "min": 2, "max": 3}


def _fold_of(op: Operator) -> Callable[[Any, Any], Any]:
    def choose(a: Any, b: Any) -> Any:
        if not hasattr(a, "shape") and not hasattr(b, "shape"):
            return (min if op == "min" else max)(a, b)
        torch = sys.modules.get("torch")
        if torch and (torch.is_tensor(a) or torch.is_tensor(b)):
            return getattr(torch, f"{op}imum")(torch.as_tensor(a), torch.as_tensor(b))
        return getattr(sys.modules["numpy"], f"{op}imum")(a, b)

    return op if callable(op) else operator.add if op == "sum" else choose


class Step:
    """Its collectives block until the other workers have made the same call.

    Every worker must make the same calls in the same order, on the thread of `superstep`.
    """

    __slots__ = ("_engine", "_host", "number")

    def __init__(self, host: "Host", number: int) -> None:
        self._host = host
        self._engine = host.engine
        self.number = number
        """The superstep's number, from 0."""

    def halt(self) -> None:
        """Votes to end the run. The vote holds for this superstep only."""
        self._engine.halt()

    def log(self, line: object) -> None:
        """Shows the user one line. Unlike with `print`, a replay does not repeat it."""
        self._engine.log(str(line).encode(errors="backslashreplace").decode())

    def record(self, call: Callable[[], _Value]) -> _Value:
        """Returns `call()`, which may read a clock or a service. A replay gets that result again.

        While the call raises TransientError it is tried again, five times in all. The results
        between two collectives may take 64 KiB.
        """

        def pickled() -> bytes | str:
            try:
                return self._host.pack(call()).joined()
            except TransientError as error:
                return str(error)

        return cast(_Value, self._host.unpack_copy(self._engine.record(pickled)))

    def all_reduce(self, value: _Value, op: Operator = "sum", *, out: Any = None) -> _Value:
        """The sum of every worker's number, array or tensor, or their fold by `op(a, b)`.

        It is folded in the order of the workers, so all get the same bits. With `out`, which may be
        `value`, the result is written to that array or tensor.
        """
        code = _CODES.get(op) if isinstance(op, str) else 0
        if code is None:
            raise ValueError(f"op must be 'sum', 'min', 'max' or a function, not {op!r}")
        if code and out is None and isinstance(value, float | int):
            total = self._engine.reduce_number(value, code, 0)
            if total is not None:
                return total  # type: ignore[return-value]
        elif code:
            if op == "sum" and isinstance(value, list | tuple):
                raise TypeError("all_reduce would join these lists; pass an array, or op=")
            if (reduced := self._reduce_other(value, code, out)) is not None:
                return cast(_Value, reduced)
        values = self.all_gather(value)
        shapes = [tuple(getattr(one, "shape", ())) for one in values]
        if code and len(set(shapes) - {()}) > 1:
            raise FatalError(f"all_reduce needs one shape on all workers, but got {shapes}")
        folded = functools.reduce(_fold_of(op), values)
        if out is None:
            return folded
        out[...] = folded
        return cast(_Value, out)

    def _reduce_other(self, value: Any, code: int, out: Any) -> Any:
        from understudy import _arrays

        target = _arrays.reduction_target(value, out)
        layout = 0
        if target is not None:
            layout = 1 + zlib.crc32(f"{target.type_name}{tuple(value.shape)}".encode())
        # Another worker may have another type, such as the 0 of an empty sum.
        if not self._engine.reduce_number(None, code, layout) or target is None:
            return None
        self._engine.reduce_array(target.memory, target.type_name, code)
        return target.result()

    def all_gather(self, value: _Value) -> list[_Value]:
        """A copy of every worker's value, in the order of the workers."""
        return self._exchange(value, None)

    def broadcast(self, value: _Value, source: int = 0) -> _Value:
        """A copy of the value of worker `source`. The other workers' values are ignored."""
        return self._exchange(value if source == self._host.worker else None, source)[0]  # type: ignore[return-value]

    def _exchange(self, value: _Value, source: int | None) -> list[_Value]:
        """Large arrays follow the pickles, and go straight to their place at each receiver."""
        from understudy import _arrays, _packing

        own = self._host.pack(value)
        values = []
        for sender, head in self._engine.gather(own.head, source).items():
            rooms = [_arrays.aligned(size) for size in _packing.large_sizes(head)]
            for at, room in enumerate(rooms):
                if sender == self._host.worker:
                    room[:] = own.large[at]
                self._engine.broadcast_in_place(room, sender)
            values.append(_packing.unpack(head, rooms, self._host.definitions))
        return values

    def all_to_all(self, parts: Sequence[_Value]) -> list[_Value]:
        """Sends `parts[w]` to worker w, and returns what each worker has sent to this one."""
        arrived = self._engine.all_to_all([self._host.pack(part).joined() for part in parts])
        return [self._host.unpack_copy(data) if data else None for data in arrived]  # type: ignore[misc]

    def sync(self, peers: Iterable[int] | None = None) -> None:
        """Delivers what was sent since the last `sync`, so that `inbox` holds that and no more.

        With `peers`, it waits only for those workers, and messages may have gone only to them.
        """
        self._engine.sync(None if peers is None else list(peers))
