"""Runs a bundled job on data in memory or on a file."""

import contextlib
import numbers
import os
import subprocess
from typing import Any

import numpy as np
import pyarrow as pa

from understudy import _columns, _frames, _graphs, _program, _tables
from understudy._errors import InputError
from understudy._launch import Launch
from understudy._result import Result
from understudy._vertex_ids import Ids

_TABLE_JOBS = ("kmeans", "logreg")


def _is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def _count_columns_from_1(options: dict[str, Any]) -> None:
    def counted(column: Any) -> Any:
        return int(column) + 1 if isinstance(column, numbers.Integral) else column

    for name in "label", "id":
        if options.get(name) is not None:
            if not isinstance(options[name], str | numbers.Integral):
                raise TypeError(f"with a file, {name} must name one of its columns")
            options[name] = counted(options[name])
    if not isinstance(options.get("columns", ""), str | None):
        options["columns"] = [counted(column) for column in options["columns"]]


def _read_result(memory: Any, source: "_graphs.GraphInput | _tables.TableInput | None") -> Any:
    if memory is None:
        return None
    schema, blocks = _columns.read_all(memory)
    if schema.fields[0].width and not schema.element_names:
        flat = pa.chunked_array([block[0].flatten() for block in blocks])
        return np.array(flat).reshape(schema.rows, schema.fields[0].width)
    table = _columns.table_of(schema, blocks)
    if source is not None:
        return source.frame_of(table)
    return _frames.frame_of("pandas", dict(zip(table.column_names, table.columns, strict=True)), {})


def _type_of_column(path: str, column: Any) -> Any:
    if path.startswith("s3://"):
        # Arrow's own client would look for credentials in other places than the engine does.
        command = [*_program.FOR_ACTORS, "column-type", path, str(column)]
        name = subprocess.run(command, capture_output=True, text=True).stdout
        return pa.type_for_alias(name.strip())
    from pyarrow import dataset, fs

    files = dataset.dataset(os.path.abspath(path), filesystem=fs.LocalFileSystem())
    return files.schema.field(column).type


def _restore_row_ids(frame: Any, path: Any, column: Any) -> None:
    """The engine keeps row ids as text, but those of a Parquet file have a type."""
    with contextlib.suppress(pa.ArrowException, OSError, KeyError, ValueError):
        type_ = _type_of_column(os.fspath(path), column)
        if pa.types.is_integer(type_) or pa.types.is_floating(type_):
            frame["id"] = pa.array(frame["id"]).cast(type_).to_pandas()


def run_bundled(job: str, data: Any, options: dict[str, Any], wants_model: bool) -> Result:
    options = dict(options)
    if options.get("cache") and options.get("output") is None:
        raise InputError("cache=True reuses a file, so it needs understudy.run with output=")
    source: _graphs.GraphInput | _tables.TableInput | None = None
    model, row_ids = options.pop("model", None), options.get("id")
    with Launch(job) as launch:
        if data is None or _is_path(data):
            _count_columns_from_1(options)
            _graphs.encode_vertices(Ids(), options)
        elif job in _TABLE_JOBS:
            source = _tables.TableInput(data, options)
            data = launch.feed(_tables.TITLE, source.pieces())
        else:
            source = _graphs.GraphInput(
                data, job == "sssp" or bool(options.get("weighted")), options
            )
            data = launch.feed(_graphs.TITLE, source.pieces())
        if model is not None and not _is_path(model):
            saved = _tables.TableInput(model, {}, "the model")
            if isinstance(source, _tables.TableInput):
                source.take_classes_of(saved)
            model = launch.feed("in memory", saved.pieces())
        if model is not None:
            options["inputs"] = {**options.get("inputs", {}), "model": model}

        captures = {}
        if options.get("output") is None:
            captures["frame"] = options["output"] = launch.capture()
            options["output_format"] = "columns"
            if wants_model and job in _TABLE_JOBS and "model" not in options.get("outputs", {}):
                captures["model"] = launch.capture()
                options["outputs"] = {**options.get("outputs", {}), "model": captures["model"]}
        last_words = [] if data is None else ["--", os.fspath(data)]
        report = launch.run([*_program.BUNDLED, "run", job], options, last_words)
        results = {name: _read_result(launch.captured(p), source) for name, p in captures.items()}
        if (
            source is None
            and row_ids is not None
            and "id" in getattr(results.get("frame"), "columns", ())
        ):
            _restore_row_ids(results["frame"], data, row_ids)
        return Result(report or {}, [], **results)
