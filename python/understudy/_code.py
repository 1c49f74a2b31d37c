"""Finds the code that an actor uses, and computes digests that identify its code and its data.

The bytes of cloudpickle cannot serve for that. They hold random ids of classes, the names of a
notebook's temporary files, and sets in an order that differs between processes.
"""

import dis
import hashlib
import sys
import types
from collections.abc import Iterator
from typing import Any, TypeVar

from understudy import _decorators, _packing
from understudy._modules import Modules, nested_code
from understudy._packing import Definitions, Reducer

# These depend on the position in a file, or on what has been done with the class so far.
_UNSTABLE_ATTRIBUTES = frozenset(
    "__dict__ __weakref__ __doc__ __slotnames__ __firstlineno__ __annotations__ _abc_impl".split()  # noqa: SIM905
)


def used_globals(function: types.FunctionType) -> dict[str, Any]:
    names = {
        instruction.argval
        for code in nested_code(function.__code__)
        for instruction in dis.get_instructions(code)
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME")
    }
    return {
        name: function.__globals__[name] for name in sorted(names & function.__globals__.keys())
    }


def _describe_code(code: types.CodeType) -> tuple[Any, ...]:
    names = code.co_name, code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars
    counts = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount
    return code.co_code, code.co_consts, code.co_exceptiontable, names, counts


def _ignore(*arguments: object) -> None:
    """A digest's pickle is never loaded."""


class Survey(Reducer):
    """Pickles for a digest, and notes each definition and module that it meets."""

    def __init__(self) -> None:
        super().__init__(Definitions(), compact=False)
        self.modules = Modules()
        self.parts_frames = False
        self._open_sets: set[int] = set()

    def reduce(self, value: Any) -> Any:
        if isinstance(value, types.ModuleType):
            self.modules.add_with_submodules(value.__name__)
            return _ignore, (value.__name__,)
        if (rebuilt := _decorators.reduce(value)) is not None:
            return rebuilt
        if isinstance(value, TypeVar):
            return _ignore, (value.__name__,)
        if isinstance(value, set | frozenset):
            return _ignore, (type(value), getattr(value, "__dict__", None), self._digests_of(value))
        if isinstance(value, types.CodeType):
            return _ignore, _describe_code(value)
        if isinstance(value, type | types.FunctionType) and id(value) not in self.definitions.names:
            name = f"{value.__module__}.{value.__qualname__}"
            # A closure may have variables that change, so it belongs to the state that holds it.
            has_name = isinstance(value, type) or not (value.__closure__ or "<lambda>" in name)
            if _decorators.is_importable(value):
                self.modules.add(value.__module__)
            elif has_name and name not in self.definitions.by_name:
                self.definitions.add(name, value)
            else:
                return _ignore, (), self.describe(value), None, None, _ignore
        return super().reduce(value)

    def describe(self, definition: Any) -> tuple[Any, ...]:
        if type(definition) is object:
            return ()
        if isinstance(definition, type):
            members = [m for m in vars(definition).items() if m[0] not in _UNSTABLE_ATTRIBUTES]
            return definition.__bases__, type(definition), sorted(members, key=lambda m: m[0])
        self.modules.add_code(definition.__code__)
        for name, value in used_globals(definition).items():
            # A sentinel in the state must come back as the global itself.
            if type(value) is object and id(value) not in self.definitions.names:
                self.definitions.add(f"{definition.__module__}.{name}", value)
        defaults = definition.__defaults__, definition.__kwdefaults__
        cells = [_contents(cell) for cell in definition.__closure__ or ()]
        return definition.__code__, defaults, cells, used_globals(definition), vars(definition)

    def digest(self, value: Any) -> bytes:
        outer, self.buffers = self.buffers, []
        packed = _packing.pack_with(_packing.CanonicalPickler, value, self)
        self.buffers = outer
        digest = hashlib.sha256()
        for buffer in packed.buffers:
            digest.update(buffer)
        return digest.digest()

    def _digests_of(self, values: Any) -> list[Any]:
        """The order of a set follows its elements' addresses, or the process's hash seed."""
        if all(type(value) in (str, int, float, bytes) for value in values):
            return sorted(map(repr, values))
        if id(values) in self._open_sets:
            return []  # An element refers back to the set.
        self._open_sets.add(id(values))
        digests = sorted(map(self.digest, values))
        self._open_sets.remove(id(values))
        return digests

    def code_digest(self) -> bytes:
        """Of all definitions that have been met, and of all that they use."""
        digests: dict[str, bytes] = {}
        while waiting := list(self.definitions.by_name.items())[len(digests) :]:
            for name, definition in waiting:
                digests[name] = self.digest(self.describe(definition))
        return self.digest(
            [sorted(digests.items()), sys.version_info[:2], *self.modules.identity()]
        )


def _contents(cell: types.CellType) -> list[Any]:
    try:
        return [cell.cell_contents]
    except ValueError:
        return []


def _parts_of(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        yield from ((f"{path}[{key!r}]", part) for key, part in value.items())
    elif isinstance(value, list | tuple):
        yield from ((f"{path}[{at}]", part) for at, part in enumerate(value))
    elif isinstance(value, types.FunctionType):
        for name, part in used_globals(value).items():
            yield f"the global {name}, which {value.__qualname__} uses,", part
        for name, cell in zip(value.__code__.co_freevars, value.__closure__ or (), strict=True):
            yield (
                f"the variable {name}, which {value.__qualname__} uses,",
                (_contents(cell) or [0])[0],
            )
    else:
        members = getattr(value, "__dict__", {})
        yield from ((f"{path}.{name}", part) for name, part in members.items() if name[:2] != "__")


def explain_unpicklable(value: Any, path: str, definitions: Definitions, error: Exception) -> str:
    """Names the innermost part of `value` that cannot be pickled."""

    def fails(part: Any) -> bool:
        try:
            _packing.pack_state(part, definitions)
        except Exception:
            return True
        return False

    if isinstance(error, RecursionError):
        return f"{path} is nested too deeply to be pickled"
    seen = {id(value)}
    while culprits := [p for p in _parts_of(value, path) if id(p[1]) not in seen and fails(p[1])]:
        # A part may fail only because it refers to its owner, so those without parts go first.
        path, value = min(
            culprits, key=lambda culprit: any(True for _ in _parts_of(culprit[1], ""))
        )
        seen.add(id(value))
    return f"{path[:200]} cannot be pickled: {error}"
