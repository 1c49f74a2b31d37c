"""The base class of jobs that are written in Python."""

import os
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, cast

from understudy._errors import FatalError

if TYPE_CHECKING:
    from understudy._step import Step
    from understudy._worker import Host

_Data = TypeVar("_Data")

current_host: "Host | None" = None
"""In a worker process, what runs its actor."""


def _host() -> "Host":
    if current_host is None:
        raise RuntimeError("this call can be made only from the hooks of a running actor")
    return current_host


class Actor:
    """A bulk-synchronous job. Each worker is a process that gets a copy of the instance, and calls

        load, prepare, superstep, superstep, ..., finish

    Its attributes are its state. After a crash, a new process gets them back from a checkpoint with
    the global generators of `random`, NumPy and PyTorch, and runs `prepare` and the lost supersteps
    again. Nothing else is restored, so keep what changes in attributes.
    """

    worker: int
    """This worker's number, from 0. It is not set yet in `__init__`."""
    workers: int

    tolerates_lost_workers: ClassVar[bool] = False
    """Whether the result is of use without some workers. `tolerate_workers=` needs it."""

    def load(self) -> None:
        """Sets up this worker's state. It runs again after a crash before the first checkpoint."""

    def prepare(self) -> None:
        """Rebuilds what `__getstate__` leaves out, after `load` and after every restore."""

    def superstep(self, step: "Step") -> None:
        """The run ends after a superstep in which every worker halted and none sent a message."""
        raise NotImplementedError

    def finish(self) -> Any:
        """Returns this worker's entry in `Result.values`."""

    def send(self, to: int, message: object) -> None:
        """Sends a copy, which arrives in the next superstep or after the next `Step.sync`."""
        _host().send(to, message)

    def send_to_all(self, message: object) -> None:
        """Sends a copy to every worker, this one included."""
        _host().send(None, message)

    def inbox(self, sender: int | None = None) -> list[Any]:
        """The messages that have arrived: by sender, and then in the order of sending."""
        return _host().inbox(sender)

    def temporary_folder(self) -> str:
        """A folder for this worker that is empty after each restart. Success removes it."""
        return os.fsdecode(_host().engine.folder(False))

    def lasting_folder(self) -> str:
        """A folder for this worker that keeps its files over restarts. Success removes it."""
        return os.fsdecode(_host().engine.folder(True))


class _Figure:
    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __getattr__(self, name: str) -> Any:
        if name != "name":
            raise AttributeError(name)
        kind = type(self).__name__
        raise FatalError(f"declare a {kind} in the actor's class, as in `loss = {kind}()`")


class Gauge(_Figure):
    """A figure for the progress line and the report. Declare it in the class: `loss = Gauge()`."""

    def set(self, value: float) -> None:
        _host().engine.set_gauge(self.name, float(value))


class Counter(_Figure):
    """A count whose sum over the workers is in the report. Declare it like a `Gauge`."""

    def add(self, amount: int = 1) -> None:
        _host().engine.add_count(self.name, int(amount))


def declarations_of(actor: Actor) -> dict[str, Any]:
    """The options that tell the engine what the actor's class declares."""
    members = [member for base in type(actor).__mro__ for member in vars(base).values()]
    return {
        "tolerates_lost_workers": bool(actor.tolerates_lost_workers),
        "gauge_names": sorted({m.name for m in members if isinstance(m, Gauge)}) or None,
        "counter_names": sorted({m.name for m in members if isinstance(m, Counter)}) or None,
    }


class Shares:
    def __init__(self, data: Any) -> None:
        self.data = data

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"shares(data) has no '{name}': it becomes rows only in a worker")


def shares(data: _Data) -> _Data:
    """Stands for each worker's own run of rows, once an actor that holds it is running.

    `data` is an array, a tensor, a sparse matrix, a frame, an Arrow table or a list. Data of equal
    lengths is cut at the same rows.
    """
    if not getattr(data, "shape", None) and not isinstance(data, list | tuple | range):
        raise TypeError(
            f"shares needs rows, such as an array or a frame, not {type(data).__name__}"
        )
    return cast(_Data, Shares(data) if current_host is None else current_host.own_share(data))
