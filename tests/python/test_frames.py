"""The bundled jobs as functions, beside the command line on the same data as CSV."""

import io
import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from pandas.testing import assert_frame_equal

import understudy as us
from support import SOURCES, command

_generator = np.random.default_rng(5)
EDGES = pd.DataFrame(
    {
        "note": [[row] for row in range(150)],
        "dst": _generator.integers(40, size=150) * 3,
        "src": _generator.integers(40, size=150) * 3,
        "weight": _generator.random(150) + 0.1,
    }
)
START = int(EDGES.src[0])
X = _generator.normal(size=(90, 4)) * (_generator.random((90, 4)) < 0.7)
Y = np.array([10, 20, 30])[X[:, :3].argmax(1)]
TABLE = pd.DataFrame(X, columns=list("abcd")).assign(kind=Y)


def by_command(job, frame, *words):
    frame.to_csv("input.csv", index=False)
    output, _ = command("run", job, "input.csv", "--output-format=csv", *words)
    return pd.read_csv(io.BytesIO(output), float_precision="round_trip")


@pytest.mark.parametrize(
    ("job", "options"),
    [(job, {}) for job in ("pagerank", "wcc", "scc", "kcore", "lcc", "cdlp", "louvain")]
    + [
        ("pagerank", {"weighted": True, "damping": 0.5, "top": 5}),
        ("bfs", {"source": START, "parents": True}),
        ("sssp", {"source": START}),
        ("betweenness", {"samples": 5, "undirected": True}),
        ("leiden", {"resolution": 2.0, "weighted": True}),
    ],
)
def test_a_frame_gives_the_result_of_its_csv_file(job, options):
    words = [f"--{k}" if v is True else f"--{k}={v}" for k, v in options.items()]
    expected = by_command(job, EDGES.drop(columns="note"), *words)
    assert_frame_equal(
        getattr(us, job)(EDGES, **options), expected, check_dtype=False, check_exact=True
    )


PATH = [0, 1, 2], [1, 2, 3]


@pytest.mark.parametrize(
    "ids",
    [
        pd.Series([-5, 7, 9, 100], dtype="int8"),
        pd.Series([1, 2, 2**63, 2**64 - 1], dtype="uint64"),
        pd.Series([1, 2, 3, 4], dtype="Int32"),
        pd.Series(["007", '=a,"b"', "é\n", "7"]),
        pd.Series(["a", "b", "c", "d"], dtype=object),
        pd.Series(["d", "c", "b", "a"], dtype="category"),
        pd.Series([0.5, -1.0, 1e300, 3.0]),
        pd.Series(pd.to_datetime([1, 2, 3, 4], utc=True)),
        pd.Series(pd.period_range("2020", periods=4, freq="M")),
        pd.Series([(0, 1), (1, 1), "x", 5]),
        pd.Series([b"\xff", b"\x00", b"a", b"b"]),
    ],
    ids=lambda ids: str(ids.dtype),
)
def test_ids_come_back_with_their_type(ids):
    edges = pd.DataFrame({"u": ids[PATH[0]].array, "v": ids[PATH[1]].array}).astype(ids.dtype)
    found = us.bfs(edges, ids[1], parents=True).sort_values("hops")
    assert found.id.dtype == ids.dtype
    assert found.id.tolist() == ids[[1, 2, 3, 0]].tolist()
    assert found.parent.iloc[1:3].tolist() == ids[[1, 2]].tolist()
    assert found.parent.isna().tolist() == [True, False, False, True]
    assert us.pagerank(edges, seeds=[ids[3]]).query("rank > 0.99").id.tolist() == [ids[3]]


def test_polars_and_arrow_get_their_own_kind_of_frame():
    names = pl.DataFrame({"from": ["a", "c"], "to": ["b", "d"]})
    for frame in (
        names,
        names.cast(pl.Categorical),
        pl.DataFrame({"u": [1, 3], "v": [2, 4]}).cast(pl.UInt16),
    ):
        found = us.wcc(frame)
        assert found.dtypes == frame.dtypes
        assert found["component"].to_list() == frame[:, 0].gather([0, 0, 1, 1]).to_list()
    chunks = pa.concat_tables([pa.table({"u": ["x", "a"], "v": ["y", "b"]}).slice(1)] * 2)
    assert us.wcc(chunks).equals(pa.table({"id": ["a", "b"], "component": ["a", "a"]}))


def test_arrays_and_sparse_matrices_are_graphs():
    expected = us.pagerank(EDGES)
    array = EDGES[["src", "dst"]].to_numpy()
    for edges in array, array.T, array.astype(">i4"):
        assert_frame_equal(us.pagerank(edges), expected, check_dtype=False)
    matrix = scipy.sparse.coo_array(([1.0, 2.0, 4.0], ([0, 0, 1], [1, 1, 3])), shape=(5, 5))
    found = us.sssp(matrix, 0, parents=True)
    assert found.id.tolist() == [0, 1, 2, 3, 4] and found.parent[3] == 1
    assert found.distance.tolist() == [0, 3, np.inf, 7, np.inf]
    assert us.wcc(scipy.sparse.csr_array((2, 2))).component.tolist() == [0, 1]


def test_a_path_is_read_and_a_result_is_written_as_by_the_command(tmp_path):
    EDGES.to_parquet("-edges.parquet")
    expected = us.pagerank(EDGES, columns=("dst", 2))
    assert_frame_equal(us.pagerank("-edges.parquet", columns=("dst", 2)), expected)
    result = us.run("pagerank", EDGES, columns=["dst", "src"], output=tmp_path / "ranks.parquet")
    assert result.frame is None and result.report["result"]["vertices"] == len(expected)
    assert_frame_equal(pd.read_parquet("ranks.parquet"), expected)


def test_a_kill_changes_nothing():
    result = us.run("pagerank", EDGES, workers=3, fault="kill:1@4")
    assert len(result.report["recoveries"]) == 1
    assert_frame_equal(result.frame, us.pagerank(EDGES, workers=3), check_exact=True)


@pytest.mark.parametrize(
    ("edges", "options", "message"),
    [
        (pd.DataFrame({"u": [1, 2], "v": [2, None]}), {}, "the edges: row 2: column 'v' is null"),
        (pd.DataFrame({"u": [None, "a"], "v": ["a", "b"]}), {}, "row 1: column 'u' is null"),
        (pl.DataFrame({"u": [1, None], "v": [2, 3]}), {}, "row 2: column 'u' is null"),
        (np.array([[1, 2], [np.nan, 3]]), {}, "row 2: column 1 is null"),
        (pd.DataFrame({"u": [1], "v": ["1"]}), {}, "'u' holds int64 and column 'v' holds"),
        (pl.DataFrame({"u": [[1]], "v": [[2]]}), {}, "column 'u' holds .*list"),
        (pd.DataFrame({"user_id": [1], "movie_id": [1]}), {}, "two kinds of vertex"),
        (EDGES, {"columns": ("src", "to")}, "no column 'to'; the columns are 'note', 'dst'"),
        (EDGES, {"columns": (1, 2, "note"), "weighted": True}, "column 'note' has the type list"),
        (EDGES.assign(weight=-1), {"weighted": True}, "in column 'weight' is negative"),
        (EDGES[:0], {}, "empty"),
        (EDGES, {"seeds": [1]}, "not in the graph"),
        (EDGES, {"damping": 2}, "--damping needs"),
        (np.ones((5, 5)), {}, "dense matrix"),
        (scipy.sparse.csr_array((2, 3)), {}, "not square"),
    ],
)
def test_bad_edges_are_named(edges, options, message):
    with pytest.raises(ValueError, match=message):
        us.pagerank(edges, **options)


def test_bad_rows_can_be_skipped():
    edges = pd.DataFrame({"u": [1, 2, 3], "v": [2, None, 1]})
    with pytest.warns(us.RunWarning, match="1 bad record"):
        assert us.wcc(edges, max_bad_records=1).component.tolist() == [1, 1, 1]


def test_every_kind_of_table_gives_the_same_fit():
    expected = by_command("logreg", TABLE, "--label=kind")
    assert_frame_equal(us.logreg(TABLE, "kind"), expected, rtol=1e-6, check_dtype=False)
    tables = [(pl.from_pandas(TABLE), "kind"), (TABLE.drop(columns="kind"), TABLE.kind), (X, Y)]
    tables += (np.column_stack([Y, X]), 0), (scipy.sparse.csc_array(X), list(Y))
    for table, label in tables:
        fitted = us.logreg(table, label)["coefficient"]
        np.testing.assert_allclose(fitted, expected.coefficient, atol=1e-6)


def test_a_model_in_memory_predicts_by_name_with_the_types_that_went_in():
    fit = us.run("logreg", TABLE, label="kind", l2=1e-4)
    rows = TABLE[list("dcba")].assign(key=pd.date_range("2020", periods=len(X)))
    predicted = us.logreg(rows, model=fit.model, id="key")
    assert (predicted["class"] == Y).mean() == fit.report["result"]["accuracy"] > 0.8
    assert predicted.id.equals(rows.key)
    with pytest.raises(us.InputError, match=r"does not fit the table: .* no column 'a'"):
        us.logreg(TABLE[list("bcd")], model=fit.model)
    for table in X, TABLE[list("abcd")]:
        fit = us.run("kmeans", table, clusters=3)
        assert fit.model.shape == (3, 4)
        assert_frame_equal(us.kmeans(table, model=fit.model), fit.frame)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (TABLE.assign(b=TABLE.b.mask(TABLE.index == 60)), "the table: row 61: column 'b' is null"),
        (np.where(X > 2, np.inf, X), "inf in column '.' is not a finite number"),
        (TABLE.assign(day=pd.Timestamp(0)), "column 'day' has the type timestamp"),
        (TABLE.assign(row_id=range(90)), "column 'row_id' may only number the rows"),
        (X[0], "rows and columns"),
    ],
)
def test_bad_tables_are_named(table, message):
    with pytest.raises(us.InputError, match=message):
        us.kmeans(table, 2)


def test_row_ids_of_a_parquet_file_keep_their_type():
    TABLE.assign(key=np.arange(90, dtype="int32") * 7).to_parquet("in.parquet")
    found = us.kmeans("in.parquet", 2, id="key")
    assert found.id.dtype == "int32" and found.id[89] == 623


def test_other_spellings_of_columns_and_labels():
    expected = us.logreg(X[:, :2], Y).coefficient
    assert us.logreg(TABLE, "kind", columns="a,b").coefficient.equals(expected)
    assert us.logreg(TABLE[["a", "b"]].astype("Sparse"), Y[:, None]).coefficient.equals(expected)
    parents = us.bfs(pd.DataFrame({"u": [True], "v": [False]}), True, parents=True).parent
    assert parents.tolist() == [True, pd.NA]


def test_an_array_result_is_an_array():
    command("run", "heat", "--size=600", "--iterations=3", "-o", "field.npy")
    assert np.array_equal(us.heat(600, iterations=3), np.load("field.npy"))


def test_the_examples_of_the_manual_run():
    blocks = re.findall(r"(?s)```python\n(.*?)```", (SOURCES / "docs/python.md").read_text())
    names = {}
    for block in blocks:
        exec(block, names)
    assert max(names["ranks"], key=names["ranks"].get) == 33
    assert names["fit"].report["result"]["accuracy"] > 0.95
