"""Jobs that are written in Python: their calls, their failures and their recovery."""

import collections
import dataclasses
import os
import random
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import understudy as us
from support import SOURCES, events_in, output_of, wait_for


class Once(us.Actor):
    """Returns `work(self, step)`."""

    def __init__(self, work):
        self.work = work

    def superstep(self, step):
        self.value = self.work(self, step)
        step.halt()

    def finish(self):
        return self.value


class Mixer(us.Actor):
    """Every kind of state and of call goes into its result."""

    calls = us.Counter()
    level = us.Gauge()

    def __init__(self, steps=6):
        self.steps = steps

    def load(self):
        self.generator = np.random.default_rng(self.worker)
        self.field = np.zeros((100, 100))
        self.inside = self.field[1:-1, ::-2]
        self.heard = []

    def prepare(self):
        random.random()

    def superstep(self, step):
        self.inside += self.generator.random() + np.random.normal() + random.random()
        self.heard += [(m["from"], float(m["row"].sum())) for m in self.inbox()]
        self.field += step.all_reduce(self.field) / 7
        self.calls.add()
        self.level.set(step.number)
        if step.number + 1 == self.steps:
            return step.halt()
        message = {"from": self.worker, "row": self.field[:, 1], "words": {"a", "bc", "def"}}
        self.send((self.worker + 1) % self.workers, message)

    def finish(self):
        return self.field.tobytes(), self.heard


def test_a_killed_worker_alone_computes_again_and_gives_the_same_bits():
    calm = us.run(Mixer(), workers=3)
    faults = ["kill:0@1", "kill:1@3.collective-0", "throw:2@5"]
    struck = us.run(Mixer(), workers=3, checkpoint_every=2, fault=faults)
    assert struck.values == calm.values
    assert len({field for field, _ in calm.values}) == 3
    recoveries = struck.report["recoveries"]
    assert [(r["kind"], r["workers"]) for r in recoveries] == [("confined", [w]) for w in range(3)]
    assert recoveries[-1]["checkpoint"] >= 2
    assert (struck.report["counters"], struck.report["gauges"]) == ({"calls": 18}, {"level": 5})
    assert struck.report["processes"] == 3


def test_a_rollback_unwinds_code_that_catches_everything():
    class Catching(Mixer):
        def superstep(self, step):
            try:
                super().superstep(step)
            except BaseException:
                self.heard.append("caught")

    rolled = us.run(Catching(), workers=2, recovery="global", checkpoint_every=2, fault="kill:1@3")
    assert rolled.values == us.run(Mixer(), workers=2).values
    assert [r["kind"] for r in rolled.report["recoveries"]] == ["global"]


@dataclasses.dataclass
class Point:
    x: int
    row: np.ndarray


def test_collectives_take_numbers_arrays_and_objects():
    def work(self, step):
        me, large = self.worker, np.arange(100_000.0) * (self.worker + 1)
        strided, total = np.arange(6, dtype=np.int32).reshape(2, 3).T * me, np.empty(100_000)
        assert step.all_reduce(me) == 3 and type(step.all_reduce(me)) is int
        assert step.all_reduce(0.5 if me else 0) == 1.0
        assert step.all_reduce(2**62) == 3 * 2**62 and step.all_reduce(2**70) == 3 * 2**70
        assert (step.all_reduce(me, "min"), step.all_reduce(me + 0.5, "max")) == (0, 2.5)
        assert step.all_reduce(np.ones(2) if me else 0).tolist() == [2, 2]
        assert step.all_reduce(np.float32(2) if me else 0) == 4
        assert step.all_reduce(str(me), lambda a, b: a + b) == "012"
        assert step.all_reduce(collections.Counter("ab"[: me + 1])) == {"a": 3, "b": 2}
        assert np.isnan(step.all_reduce(np.array([np.nan if me == 1 else 1.0]), "min"))[0]
        assert step.all_reduce(strided).tolist() == [[0, 9], [3, 12], [6, 15]]
        assert step.all_reduce(np.array([1j, me])).tolist() == [3j, 3]
        assert step.all_reduce(np.array([me], np.uint8), "max").tolist() == [2]
        assert step.all_reduce(large, out=total) is total and large[1] == me + 1
        assert (total == np.arange(100_000.0) * 6).all()
        assert step.all_reduce(strided, out=strided)[2, 1] == strided[2, 1] == 15
        assert [p.row[1] for p in step.all_gather(Point(me, large))] == [1, 2, 3]
        assert step.broadcast({"row": large}, 2)["row"][-1] == 3 * 99_999
        assert step.all_to_all([(me, to) for to in range(3)]) == [(w, me) for w in range(3)]
        self.send_to_all(large)
        self.send(0, None)
        step.sync()
        assert len(self.inbox()) == (6 if me == 0 else 3) and self.inbox(1)[0][1] == 2
        step.sync()
        return Point(me, large[:2])

    values = us.run(Once(work), workers=3).values
    assert [(type(p), p.x, p.row[1]) for p in values] == [(Point, w, w + 1) for w in range(3)]


def test_shares_are_runs_of_rows():
    import pandas as pd
    import polars as pl
    import pyarrow as pa
    import scipy.sparse

    rows = list(range(5))
    data = [rows, np.array(rows), pd.DataFrame({"a": rows}), pl.DataFrame({"a": rows})]
    data += pa.table({"a": rows}), scipy.sparse.coo_array(np.array([rows]).T)
    job = Once(lambda self, step: self.data)
    job.data = list(map(us.shares, data))
    for own, parts in zip(([0, 1], [2, 3, 4]), us.run(job, workers=2).values, strict=True):
        assert [parts[0], parts[1].tolist(), parts[2].index.tolist()] == [own] * 3
        assert [parts[3]["a"].to_list(), parts[4]["a"].to_pylist()] == [own] * 2
        assert parts[5].toarray().ravel().tolist() == own


def test_a_recorded_call_and_a_logged_line_are_not_repeated(capsys):
    class Clock(us.Actor):
        def superstep(self, step):
            def read():
                with open("calls", "a") as file:
                    file.write(str(step.number))
                return time.time()

            step.all_reduce(step.record(read))
            step.log(f"line {step.number}")
            if step.number == 2:
                step.halt()

    result = us.run(Clock(), workers=1, fault="kill:0@2")
    assert len(result.report["recoveries"]) == 1
    assert Path("calls").read_text() == "012"
    assert capsys.readouterr().err.count("line 1") == 1


def test_a_recorded_call_that_raises_keeps_its_place():
    class Caller(us.Actor):
        def load(self):
            self.results = []

        def superstep(self, step):
            try:
                self.results.append(step.record(lambda: 1 // 0))
            except ZeroDivisionError:
                self.results.append(step.record(lambda: step.number))
            if step.number == 2:
                step.halt()

        def finish(self):
            return self.results

    assert us.run(Caller(), workers=1, fault="kill:0@2").values == [[0, 1, 2]]


def test_ordinary_python_in_a_script_is_the_same_after_a_kill():
    Path("config.py").write_text("RATE = 0.1\nCACHE = {}")
    output, messages = output_of("""
        import functools, logging, numpy as np, pandas as pd, understudy as us, config

        logging.basicConfig(level=logging.INFO)
        config.RATE = 0.5
        MISSING = object()

        @functools.cache
        def fibonacci(n):
            return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

        @functools.singledispatch
        def kind(value):
            return "other"

        kind.register(int, lambda value: "int")

        class Plain(us.Actor):
            @functools.cached_property
            def number(self):
                return fibonacci(30)

            def __getstate__(self):
                return {name: value for name, value in vars(self).items() if name != "log"}

            def load(self):
                self.frame, self.best = pd.DataFrame({"a": np.zeros(10_000)}), MISSING
                self.before, self.rows = self.frame["a"], us.shares([1, 2])

            def prepare(self):
                self.noise, self.log = np.random.random(), open("log", "a")

            def superstep(self, step):
                if step.number == 0:
                    self.drawn = self.noise, np.random.random()
                if step.number == 3:
                    self.frame.loc[0, "a"] = self.number
                    step.halt()

            def finish(self):
                logging.info("logged")
                self.log.write("written")
                same = self.best is MISSING, self.noise == self.drawn[0] != self.drawn[1]
                cells = float(self.frame.a[0]), float(self.before[0])
                return *cells, self.rows, same, kind(1), config.RATE

        result = us.run(Plain(), workers=1, checkpoint_every=1, fault="kill:0@3", seed=np.int64(1))
        print(bool(result.report["recoveries"][0]["checkpoint"]), result.values)
    """)
    assert output == "True [(832040.0, 0.0, [1, 2], (True, True), 'int', 0.5)]\n"
    assert "logged" in messages and Path("log").read_text() == "written"


def test_unchanged_buffers_are_not_written_again():
    class Holder(us.Actor):
        def load(self):
            self.history, self.data = [], np.random.random(500_000)

        def superstep(self, step):
            self.history.append(np.random.random(10_000))
            if step.number == 5:
                step.halt()

    us.run(Holder(), workers=1, checkpoint_every=1, events="events")
    first, *later = [event["bytes"] for event in events_in("events", "checkpoint_committed")]
    assert first > 3_500_000 and later and max(later) < 500_000


def test_an_exception_shows_the_workers_traceback():
    def work(self, step):
        return 1 // (1 - self.worker)

    with pytest.raises(
        us.JobError, match=r"(?s)worker 1.*in work\n +return 1 //.*ZeroDiv"
    ) as raised:
        us.run(Once(work), workers=2, quiet=True)
    assert "_worker.py" not in str(raised.value)
    assert len(raised.value.report["failures"]) == 3


def raise_input_error(self, step):
    raise us.InputError("no such row")


@pytest.mark.parametrize(
    ("work", "error", "message"),
    [
        (raise_input_error, us.InputError, "no such row"),
        (lambda self, step: self.send(2, 0), us.JobError, r"(?s)to worker 2.*self.send\(2, 0\)"),
        (
            lambda self, step: step.all_reduce(np.ones((2, 2, 1)[self.worker :])),
            us.JobError,
            "shape",
        ),
        (lambda self, step: step.sync() if self.worker else 0, us.JobError, "same collective"),
        (lambda self, step: self.inbox(2), us.JobError, "workers 0 to 1"),
        (lambda self, step: us.Gauge().set(1), us.JobError, "in the actor's class"),
        (lambda self, step: threading.Lock(), us.JobError, r"self\.value cannot be pickled"),
    ],
)
def test_a_fatal_error_ends_the_run_at_once(work, error, message):
    with pytest.raises(error, match=message) as raised:
        us.run(Once(work), workers=2)
    assert raised.value.report["recoveries"] == []


def test_state_that_cannot_be_pickled_is_named_before_the_first_superstep():
    class Opener(Mixer):
        def load(self):
            self.parts = {"fine": [self], "rows": (row for row in "ab")}

    with pytest.raises(us.JobError, match=r"self\.parts\['rows'\] cannot be pickled") as raised:
        us.run(Opener(), workers=1)
    assert raised.value.report["supersteps"] == 0
    with pytest.raises(us.InputError, match=r"the variable lock, which .* cannot be pickled"):
        lock = threading.Lock()
        us.run(Once(lambda self, step: lock.locked()))


def test_bad_calls_are_named():
    with pytest.raises(us.InputError, match="--checkpoint-evry"):
        us.run(Mixer(), checkpoint_evry=3)
    with pytest.raises(TypeError, match=r"Mixer\(\)"):
        us.run(Mixer)
    with pytest.raises(RuntimeError, match="running actor"):
        Mixer().send(0, 1)


def test_a_tolerant_job_does_without_a_failing_worker():
    class Tolerant(Once):
        tolerates_lost_workers = True

    with pytest.warns(us.RunWarning):
        result = us.run(Tolerant(lambda self, _: 1 // self.worker), workers=2, tolerate_workers=1)
    assert (result.values, result.report["status"]) == ([None, 1], "partial")


FORGOTTEN = []


def test_the_test_kit_finds_state_outside_the_attributes():
    class Forgetful(us.Actor):
        def superstep(self, step):
            FORGOTTEN.append(step.number)
            self.count = step.all_reduce(len(FORGOTTEN))
            if step.number == 1:
                step.halt()

        def finish(self):
            return self.count

    assert us.check(Mixer(2), workers=2, max_crashes=3)
    checked = us.check(Forgetful(), workers=1)
    assert not checked and "A crash changes the job" in checked.message


def test_a_cluster_survives_the_loss_of_a_node():
    def join(number):
        (started,) = wait_for(lambda: events_in("events", "run_started"))
        words = ["-m", "understudy", "join", started["address"], "--run-dir", "run"]
        statuses[number] = subprocess.run([sys.executable, *words], timeout=200).returncode

    statuses = {}
    nodes = [threading.Thread(target=join, args=(number,), daemon=True) for number in range(2)]
    for node in nodes:
        node.start()
    cluster = {"listen": "127.0.0.1:0", "nodes": 3, "run_dir": "run", "events": "events"}
    result = us.run(Mixer(), workers=3, checkpoint_every=2, fault="kill-node:2@3", **cluster)
    for node in nodes:
        node.join()
    assert sorted(statuses.values()) == [-9, 0]
    assert result.values == us.run(Mixer(), workers=3).values


def test_nodes_wait_for_the_caller_when_its_root_is_lost():
    def join():
        wait_for(lambda: events_in("events", "run_started"))
        words = ["-m", "understudy", "join", "--run-dir", "run"]
        statuses.append(subprocess.run([sys.executable, *words], timeout=200).returncode)

    statuses = []
    node = threading.Thread(target=join, daemon=True)
    node.start()
    cluster = {"listen": "127.0.0.1:0", "nodes": 2, "run_dir": "run", "events": "events"}
    options = {"workers": 2, "checkpoint_every": 2, "heartbeat_timeout": 2, **cluster}
    with pytest.raises(us.JobError, match="the same call resumes"):
        us.run(Mixer(), fault="kill-root:0@3", **options)
    assert '"fails-over" "false"' in Path("run/understudy.lease").read_text()
    result = us.run(Mixer(), **options)
    node.join()
    assert statuses == [0] and result.report["resumed_from"] == 2
    assert result.values == us.run(Mixer(), workers=2).values


def test_a_restarted_worker_runs_the_modules_that_the_run_began_with():
    os.mkdir("package")
    Path("package/__init__.py").write_text("from . import inner")
    Path("package/inner.py").write_text("VALUE = 'old'")
    output, messages = output_of("""
        import understudy as us

        class Editor(us.Actor):
            def superstep(self, step):
                import package
                open("package/inner.py", "w").write("VALUE = 'newer'")
                self.seen = package.inner.VALUE
                print("printed by a worker")
                step.halt()

            def finish(self):
                return self.seen

        print(us.run(Editor(), workers=1, fault="kill:0@0").values)
    """)
    assert output == "['old']\n"
    assert "printed by a worker" in messages and "recovered worker 0" in messages


def run_example(name, *words):
    path = SOURCES / "examples/python" / name
    return subprocess.run([sys.executable, path, *words], check=True, stdout=subprocess.PIPE).stdout


def test_the_examples_are_right_after_a_kill():
    assert run_example("descent.py") == b"[1. 2. 3.]\n"
    size, second = 8, np.eye(8, k=1) + np.eye(8, k=-1) - 2 * np.eye(8)
    matrix = np.eye(64) - 2 * (np.kron(second, np.eye(size)) + np.kron(np.eye(size), second))
    expected = np.linalg.matrix_power(np.linalg.inv(matrix), 3)[:, 4 * size + 4].max()
    printed = run_example(
        "implicit_heat.py", "--size=8", "--steps=3", "--fault=kill:1@1.collective-5"
    )
    assert float(printed.split()[1]) == pytest.approx(expected, rel=1e-8)
