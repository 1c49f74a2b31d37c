"""Runs an actor in a worker process. python/native/python_job.cpp calls it.

NumPy is imported only after the settings have chosen its number of threads.
"""

import contextlib
import faulthandler
import functools
import gc
import importlib
import io
import mmap
import os
import pickle
import struct
import sys
import traceback
from typing import TYPE_CHECKING, Any, NamedTuple

from understudy import _actor, _errors, _modules, _native
from understudy._step import Step

if TYPE_CHECKING:
    from understudy._packing import Packed


class Settings(NamedTuple):
    path: list[str]
    variables: dict[str, str]
    sources: dict[str, _modules.Source]
    lines: dict[str, list[str]]
    seed: int
    uses_torch: bool
    log_level: int | None  # If the caller has set up logging.


class Unwind(BaseException):
    """The engine ends this attempt, as for a rollback. Catching it does not change that."""


def describe(error: BaseException) -> tuple[str, str, str]:
    """The kind of failure, its cause, and the traceback without this package's calls."""
    kinds = {
        _errors.InputError: "input",
        _errors.FatalError: "fatal",
        _errors.TransientError: "transient",
        MemoryError: "memory",
    }
    kind = next((kind for type_, kind in kinds.items() if isinstance(error, type_)), "other")
    report = traceback.TracebackException.from_exception(error)
    own = os.path.dirname(__file__) + os.sep
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(own)]
    cause = " ".join(str(report).split())
    if not isinstance(error, _errors.Error):
        cause = f"{type(error).__name__}: {cause}".removesuffix(": ")
    lines = list(report.format())
    trace = "".join(lines[:-1] if isinstance(error, Unwind) else lines) if report.stack else ""
    cause, trace = (text.encode(errors="backslashreplace").decode() for text in (cause, trace))
    return kind, cause[:2000], trace[-30_000:]


@functools.cache
def _set_up_process(pickled: bytes) -> Settings:
    settings: Settings = pickle.loads(pickled)
    os.environ.update(settings.variables)
    sys.path[:] = dict.fromkeys([*settings.path, *sys.path])
    sys.meta_path.insert(0, _modules.SourceImporter(settings.sources))
    for path, lines in settings.lines.items():
        _modules.remember_lines(path, lines)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)
    faulthandler.enable()
    if settings.log_level is not None:
        import logging

        logging.basicConfig(level=settings.log_level)
    if settings.uses_torch:
        importlib.import_module("torch")  # To seed it, even if only a hook imports it.
    return settings


def _flush_open_files() -> None:
    """The process ends without shutting the interpreter down."""
    for one in gc.get_objects():
        if type(one) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with contextlib.suppress(ValueError):  # It is closed.
                one.flush()


class Host:
    """One attempt of one worker."""

    def __init__(self, engine: _native.Worker) -> None:
        self.engine = engine
        self.worker, self.workers = engine.number(), engine.workers()
        _actor.current_host = self
        # The workers of a host share the pages of the actor's arrays, until one writes to them.
        with open(engine.payload_path(), "rb") as file:
            payload = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
        end = 8 + struct.unpack_from("<Q", payload)[0]
        self._settings = _set_up_process(bytes(payload[8:end]))

        from understudy import _arrays, _generators, _packing

        self._arrays, self._generators, self._packing = _arrays, _generators, _packing
        code, self._instance = _packing.read_packed(payload[end:])
        self.definitions = _packing.Definitions(_packing.unpack(*code, _packing.Definitions()))
        self._restored: dict[int, memoryview] = {}
        self._actor: _actor.Actor

    def load(self) -> None:
        self._actor = self._packing.unpack(*self._instance, self.definitions)
        self._actor.worker, self._actor.workers = self.worker, self.workers
        self._generators.seed(self._settings.seed, self.worker, 0)
        self._actor.load()

    def room_for_saved(self, number: int, size: int) -> memoryview:
        """Where the engine copies a buffer of `save`, before it calls `prepare`."""
        self._restored[number] = self._arrays.aligned(size)
        return self._restored[number]

    def prepare(self) -> None:
        if self._restored:
            head, *large = (self._restored.pop(number) for number in sorted(self._restored))
            self._actor, generators = self._packing.unpack(head, large, self.definitions)
            self._actor.worker, self._actor.workers = self.worker, self.workers
            self._generators.restore(generators)
        # `prepare` draws the same numbers each time, and takes none from the supersteps.
        generators = self._generators.states()
        self._generators.seed(self._settings.seed, self.worker, 1)
        self._actor.prepare()
        self._generators.restore(generators)

    def superstep(self, number: int) -> None:
        self._actor.superstep(Step(self, number))

    def finish(self) -> bytes:
        value = self._actor.finish()
        _flush_open_files()
        try:
            return self.pack(value).joined()
        except Exception as error:
            raise _errors.FatalError(self._explain(value, "what finish returned", error)) from None

    def save(self) -> "Packed":
        try:
            return self._packing.pack_state(
                (self._actor, self._generators.states()), self.definitions
            )
        except MemoryError:
            raise
        except Exception as error:
            raise _errors.FatalError(
                f"{self._explain(self._actor, 'self', error)}. An actor's attributes are its "
                "state, so leave it out in __getstate__, and create it in prepare"
            ) from None

    def _explain(self, value: Any, path: str, error: Exception) -> str:
        from understudy._code import explain_unpicklable

        return explain_unpicklable(value, path, self.definitions, error)

    def pack(self, value: Any) -> "Packed":
        return self._packing.pack_message(value, self.definitions)

    def unpack_copy(self, data: bytes) -> Any:
        return self._packing.unpack_copy(data, self.definitions)

    def send(self, to: int | None, message: object) -> None:
        packed = self.pack(message)
        self.engine.send(to, packed.pieces())

    def own_share(self, data: Any) -> Any:
        return self._packing.own_share(data)

    def inbox(self, sender: int | None) -> list[Any]:
        if sender is not None and not 0 <= sender < self.workers:
            raise _errors.FatalError(
                f"inbox was given {sender}, but the run has workers 0 to {self.workers - 1}"
            )
        packed = self._packing.read_packed(self.engine.read_inbox(sender, self._arrays.aligned))
        return [self._packing.unpack(head, large, self.definitions) for head, large in packed]
