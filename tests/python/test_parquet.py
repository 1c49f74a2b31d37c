"""Parquet on the command line, as pandas, Polars, DuckDB and Spark write it."""

import decimal
import io
import os
import sys
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support import command

_generator = np.random.default_rng(7)
EDGES = pd.DataFrame(
    {
        "src": _generator.integers(12, size=400),
        "dst": _generator.integers(90, size=400),
        "weight": _generator.integers(1, 9, size=400) / 4,
    }
)
SSSP = "run", "sssp", "--source=3", "--parents", "--workers=3"


def as_spark(frame):
    """With its names and marker files, an empty part, and a column in the folders' names."""
    for value, rows in frame.groupby("src"):
        os.makedirs(folder := f"in/src={value}")
        table = pa.Table.from_pandas(rows.drop(columns="src"), preserve_index=False)
        for number, part in enumerate([table[:0], table]):
            name = f"part-0000{number}-5f2c{value}-c000.snappy.parquet"
            pq.write_table(part, f"{folder}/{name}", flavor="spark", store_schema=False)
            Path(folder, f".{name}.crc").write_bytes(b"crc")
    Path("in/_SUCCESS").touch()


def in_two_appends(frame):
    frame[:150].to_parquet("in", partition_cols=["weight"])
    frame[150:].astype({"dst": "int16"}).to_parquet("in", partition_cols=["weight"])


WRITERS = {
    "pandas": lambda frame: frame.sample(frac=1, random_state=1).to_parquet(
        "in", row_group_size=37
    ),
    "categories": lambda frame: frame.astype("category").to_parquet("in", compression="gzip"),
    "decimals": lambda frame: frame.map(decimal.Decimal).to_parquet("in"),
    "appends": in_two_appends,
    "polars": lambda frame: pl.from_pandas(frame[["weight", "dst", "src"]]).write_parquet("in"),
    "duckdb": lambda frame: duckdb.from_df(frame).select("{'a': [src]} as x, *").to_parquet("in"),
    "duckdb-folder": lambda frame: duckdb.from_df(frame).to_parquet("in", partition_by=["src"]),
    "spark": as_spark,
}


@pytest.mark.parametrize("writer", WRITERS)
def test_a_graph_gives_the_result_of_its_csv_file(writer):
    EDGES.to_csv("in.csv", index=False)
    WRITERS[writer](EDGES)
    assert command(*SSSP, "in")[0] == command(*SSSP, "in.csv")[0]


def test_uuids_decimals_and_an_index_of_pandas_are_read_exactly():
    one, two = (f"0000000{n}-0000-0000-0000-00000000000a" for n in (1, 2))
    duckdb.sql(f"select '{one}'::uuid u, '{two}'::uuid v, 0.35::decimal(9, 2) weight").to_parquet(
        "in"
    )
    assert command("run", "sssp", "in", f"--source={one}")[0] == f"{one}\t0\n{two}\t0.35\n".encode()
    os.makedirs("parts/_k=1")
    pd.DataFrame({"b": pd.array([], "string")}).to_parquet("parts/_k=1/part-0.parquet")
    for index in pd.RangeIndex(1, 4, 2, name="a"), pd.Index([1, 3], name="a"):
        pd.DataFrame({"b": [2, 4], "c": [9, 9]}, index).to_parquet("parts/_k=1/part-1.parquet")
        assert command("run", "wcc", "parts")[0] == b"1\t1\n2\t1\n3\t3\n4\t3\n"
    pd.DataFrame({"u": [2**63], "v": [1]}).to_parquet("in")
    assert "--ids text" in command("run", "wcc", "in", status=2)[1]


def test_text_ids_a_pipe_and_a_reload_after_a_kill():
    named = EDGES.assign(src="v" + EDGES.src.astype(str), dst="v" + EDGES.dst.astype(str))
    named.to_csv("in.csv", index=False)
    named.to_parquet("in.parquet", row_group_size=50)
    job = "run", "pagerank", "--weighted", "--workers=3", "--checkpoint-every=1h"
    output, messages = command(*job, "-", "--fault=kill:1@3", input=Path("in.parquet").read_bytes())
    assert output == command(*job, "in.csv")[0]
    assert "restarted from the input" in messages and "other worker" in messages


def test_a_table_and_its_model_go_through_parquet():
    table = EDGES.assign(
        kind=np.where(EDGES.dst > 40, "far", "near"), key=[f"r{n}" for n in range(400)]
    )
    table.to_csv("in.csv", index=False)
    table.to_parquet("in.parquet", row_group_size=64)
    results = []
    for kind in "csv", "parquet":
        job = "run", "logreg", f"in.{kind}", "--label=kind", "--id=key", "--workers=3"
        command(*job, f"--output=model=model.{kind}")
        output, _ = command(*job, f"--input=model=model.{kind}", "--output-format=csv")
        results.append(pd.read_csv(io.BytesIO(output)))
    pd.testing.assert_frame_equal(*results, atol=1e-6)
    assert results[1]["class"].tolist() == table.kind.tolist()


def test_a_result_has_its_types_and_nulls_and_the_same_bytes_for_any_workers():
    pd.DataFrame({"a": ["=x", "y", "z"], "b": ["y", "é\t", "y"]}).to_parquet("in.parquet")
    for workers in 1, 3:
        job = "run", "bfs", "in.parquet", "--source==x", "--parents", f"--workers={workers}"
        command(*job, "-o", f"{workers}.parquet")
    assert Path("1.parquet").read_bytes() == Path("3.parquet").read_bytes()
    assert duckdb.sql("select id, parent from '3.parquet'").fetchall() == [
        ("=x", None),
        ("y", "=x"),
        ("z", None),
        ("é\t", "y"),
    ]
    for name in "field.npy", "field.parquet":
        command("run", "heat", "--size=5", "-o", name)
    assert np.array_equal(pd.read_parquet("field.parquet").to_numpy(), np.load("field.npy"))


def test_several_row_groups_go_in_and_out():
    rows = 1_200_000
    pq.write_table(
        pa.table({"u": np.arange(rows), "v": np.arange(rows) // 2 * 2}),
        "in.parquet",
        row_group_size=300_000,
    )
    command("run", "wcc", "in.parquet", "-o", "out.parquet", "--workers=2")
    assert pq.ParquetFile("out.parquet").num_row_groups == 2
    assert np.array_equal(pq.read_table("out.parquet")["component"], np.arange(rows) // 2 * 2)


def damage(path, group, column):
    chunk = pq.ParquetFile(path).metadata.row_group(group).column(column)
    with open(path, "r+b") as file:
        file.seek(chunk.dictionary_page_offset or chunk.data_page_offset)
        file.write(b"\xff" * chunk.total_compressed_size)


def test_only_the_needed_columns_are_read():
    EDGES.to_parquet("in.parquet", row_group_size=100)
    expected, _ = command("run", "wcc", "in.parquet")
    damage("in.parquet", 2, 2)
    assert command("run", "wcc", "in.parquet")[0] == expected
    assert "in.parquet: the Parquet file is damaged" in command(*SSSP, "in.parquet", status=2)[1]


def test_only_the_row_groups_of_a_share_are_read():
    EDGES.to_parquet("in.parquet", row_group_size=100)
    damage("in.parquet", 3, 0)
    _, messages = command("run", "wcc", "in.parquet", "--workers=4", "--events=events", status=2)
    assert "damaged" in messages
    failed = pd.read_json("events", lines=True).query("event == 'worker_failed'")
    assert failed.worker.tolist() == [3]


def test_a_bad_row_is_named_by_its_file_and_can_be_skipped():
    os.mkdir("in")
    EDGES.to_parquet("in/part-0.parquet")
    pd.DataFrame({"src": [1, 2], "dst": pd.array([2, None], "Int64")}).to_parquet(
        "in/part-1.parquet"
    )
    assert (
        "in/part-1.parquet: row 2: column 'dst' is null" in command("run", "wcc", "in", status=2)[1]
    )
    command("run", "wcc", "in", "--max-bad-records=1", "--bad-records=bad.csv")
    assert (
        Path("bad.csv").read_text().split("\n")[1]
        == "in/part-1.parquet,2,column 'dst' is null,\"\""
    )
    assert "not exactly once in in/part-1.parquet" in command(*SSSP, "in", status=2)[1]
    os.mkdir("in/_delta_log")
    assert "Delta table" in command("run", "wcc", "in", status=2)[1]


def test_a_file_that_is_cut_off_is_refused():
    Path("in.parquet").write_bytes(EDGES.to_parquet()[:-100])
    assert "damaged or cut off" in command("run", "wcc", "in.parquet", status=2)[1]


def test_inspect_shows_the_columns():
    EDGES.to_parquet("in.parquet")
    shown = command("inspect", "in.parquet")[0].decode()
    assert "400 rows" in shown and "Parquet, from column 'src' to column 'dst', weighted" in shown


def test_an_installation_without_arrow_says_what_to_install_before_it_works():
    EDGES.to_parquet("in.parquet")
    Path("bare").write_text(f'#!/bin/sh\nexec "{sys.executable}" -I -S "$@"\n')
    Path("bare").chmod(0o700)
    for python in "./bare", "./none":
        for job in ("wcc", "in.parquet"), ("heat", "-o", "out.parquet"):
            _, messages = command("run", *job, status=2, env={"UNDERSTUDY_PYTHON": python})
            assert "pip install pyarrow" in messages
        assert "running" not in messages


def test_files_in_the_working_folder_are_not_imported():
    EDGES.to_parquet("in.parquet")
    Path("pyarrow.py").write_text("raise SystemExit(1)")
    assert command("run", "wcc", "in.parquet", env={"PYTHONPATH": "/nonexistent"})[0]
