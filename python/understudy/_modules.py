"""Carries the user's own modules to the workers, as they were when the run started.

A worker that restarts an hour later then runs the same code, even if the files have been edited.
Installed packages are not carried: only their versions count.
"""

import ast
import collections
import contextlib
import dis
import importlib.abc
import importlib.machinery
import importlib.util
import linecache
import os
import sys
import sysconfig
import types
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

_STANDARD_LIBRARY = sysconfig.get_path("stdlib") + os.sep


class Source(NamedTuple):
    path: str
    text: bytes
    search_path: list[str] | None  # Of a package.
    changed: dict[str, str]  # Settings that the caller has given other values, as literals.


def nested_code(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from nested_code(constant)


def _imports_of(code: types.CodeType, package: str) -> Iterator[str]:
    """Also the names after `from ... import`, since they may be modules."""
    for inner in nested_code(code):
        operations = [op for op in dis.get_instructions(inner) if op.opname != "EXTENDED_ARG"]
        for level, members, operation in zip(
            operations, operations[1:], operations[2:], strict=False
        ):
            if operation.opname == "IMPORT_NAME" and (package or not level.argval):
                with contextlib.suppress(ImportError):
                    name = importlib.util.resolve_name(
                        "." * level.argval + operation.argval, package
                    )
                    yield from (name, *(f"{name}.{member}" for member in members.argval or ()))


def _changed_settings(module: str, text: bytes) -> Iterator[tuple[str, str]]:
    """As after `config.RATE = 0.5`: the variables whose one literal is not their present value."""
    if module not in sys.modules:
        return
    tree, values = ast.parse(text), vars(sys.modules[module])
    stores = collections.Counter(
        node.id
        for node in ast.walk(tree)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    )
    for statement in tree.body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value) if (
                value
            ):
                with contextlib.suppress(ValueError, SyntaxError, TypeError, KeyError):
                    first = ast.literal_eval(value)
                    # An empty container is a cache or a registry, which the module fills itself.
                    if (
                        stores[name] == 1
                        and first not in ([], {})
                        and ast.literal_eval(now := repr(values[name])) != first
                    ):
                        yield name, now


def _is_installed(path: str) -> bool:
    return (
        path.startswith(_STANDARD_LIBRARY) or "/site-packages/" in path or "/dist-packages/" in path
    )


def _version_of(package: str) -> str | None:
    """It goes by the name of the metadata folder, so that the package need not be imported."""
    spec = importlib.util.find_spec(package)
    if spec is None or not spec.submodule_search_locations:
        return None
    beside = os.listdir(os.path.dirname(next(iter(spec.submodule_search_locations))))
    return max(
        (name for name in beside if name.lower().startswith(package.lower() + "-")), default=None
    )


class Modules:
    def __init__(self) -> None:
        self.sources: dict[str, Source] = {}
        self.installed: set[str] = set()
        self.lines: dict[str, list[str]] = {}
        """Of the files and notebook cells that a traceback may show."""
        self._search_paths: dict[str, Sequence[str] | None] = {"__main__": None, "understudy": None}

    def add_code(self, code: types.CodeType) -> None:
        self.lines[code.co_filename] = linecache.getlines(code.co_filename)
        for name in _imports_of(code, ""):
            self.add(name)

    def add_with_submodules(self, name: str) -> None:
        self.add(name)
        if self._search_paths[name] is not None:
            for loaded in sorted(sys.modules):
                if loaded.startswith(name + "."):
                    self.add(loaded)

    def _find(self, name: str) -> importlib.machinery.ModuleSpec | None:
        """Without importing anything."""
        parent = name.rpartition(".")[0]
        if parent and not self._search_paths[parent]:
            return None
        if name in sys.modules:
            return getattr(sys.modules[name], "__spec__", None)
        if parent:
            return importlib.machinery.PathFinder.find_spec(name, self._search_paths[parent])
        return importlib.util.find_spec(name)

    def add(self, name: str) -> None:
        if "." in name:
            self.add(name.rpartition(".")[0])
        if name in self._search_paths:
            return
        self._search_paths[name] = None
        spec = self._find(name)
        if spec is None:
            return
        search_path = spec.submodule_search_locations and list(spec.submodule_search_locations)
        path = spec.origin or (search_path[0] + os.sep if search_path else "")
        if _is_installed(path) or not os.path.exists(path):
            self.installed.add(name.partition(".")[0])
            return
        self._search_paths[name] = search_path
        if not os.path.isfile(path):
            return
        with open(path, "rb") as file:
            self.sources[name] = Source(path, file.read(), search_path, {})
        if path.endswith(".py"):
            with contextlib.suppress(SyntaxError):  # The worker reports it, if it gets that far.
                code = compile(self.sources[name].text, path, "exec", dont_inherit=True)
                self.sources[name].changed.update(_changed_settings(name, self.sources[name].text))
                for imported in _imports_of(code, spec.parent or ""):
                    self.add(imported)

    def identity(self) -> Iterator[Any]:
        yield from ((name, one.text, one.changed) for name, one in sorted(self.sources.items()))
        for package in sorted(self.installed - sys.stdlib_module_names):
            with contextlib.suppress(ValueError, OSError):
                yield package, _version_of(package)


class SourceImporter(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Imports the sources that came with the job. Compiled modules stay with the usual finders."""

    def __init__(self, sources: dict[str, Source]) -> None:
        self._sources = {name: one for name, one in sources.items() if one.path.endswith(".py")}

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: types.ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name not in self._sources:
            return None
        source = self._sources[name]
        return importlib.util.spec_from_file_location(
            name, source.path, loader=self, submodule_search_locations=source.search_path
        )

    def exec_module(self, module: types.ModuleType) -> None:
        path, text, _, changed = self._sources[module.__name__]
        code = compile(text, path, "exec", dont_inherit=True)
        remember_lines(path, importlib.util.decode_source(text).splitlines(keepends=True))
        exec(code, module.__dict__)
        vars(module).update({name: ast.literal_eval(value) for name, value in changed.items()})


def remember_lines(path: str, lines: list[str]) -> None:
    linecache.cache[path] = sum(map(len, lines)), None, lines, path
