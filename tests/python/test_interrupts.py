"""Stopping a call from outside, and what the next call does."""

import contextlib
import os
import pty
import signal
import threading
from pathlib import Path

import numpy as np
import pytest

import understudy as us
from support import command, events_in, is_running, output_of, script, wait_for

# It goes on for as long as the file "hold" exists.
JOB = """
    import os, sys, time, numpy as np, understudy as us

    class Walk(us.Actor):
        def __init__(self, start):
            self.place = np.full(3, start)

        def superstep(self, step):
            self.place += np.random.random(3) * (step.number < 3)
            time.sleep(0.01)
            if not step.record(lambda: os.path.exists("hold")) and step.number > 3:
                step.halt()

        def finish(self):
            return "old", self.place.tolist()

    result = us.run(Walk(1.0), workers=2, events="events", resume=(sys.argv + [None])[1])
    print(result.report["resumed_from"] is not None, result.values)
"""


@contextlib.contextmanager
def running(**options):
    Path("hold").touch()
    with script(JOB, **options) as process:
        wait_for(lambda: any(e["superstep"] > 3 for e in events_in("events", "superstep")))
        yield process
    Path("hold").unlink()


def test_ctrl_c_stops_at_a_checkpoint_and_only_the_same_call_resumes():
    calm = output_of(JOB)[0]
    Path("events").unlink()
    with running() as process:
        os.killpg(process.pid, signal.SIGINT)  # As a terminal does.
        assert "the same call resumes" in process.communicate(timeout=100)[1]
    for old, new in ('"old"', '"new"'), ("Walk(1.0)", "Walk(2.0)"):
        output, messages = output_of(JOB.replace(old, new))
        assert output.startswith("False") and "starting a new run" in messages
    assert output_of(JOB)[0] == calm.replace("False", "True")


def test_changed_code_resumes_only_when_it_is_asked_to():
    with running() as process:
        process.send_signal(signal.SIGINT)  # As to a notebook's kernel.
        process.communicate(timeout=100)
    run = events_in("events", "run_started")[0]["id"]
    with script(JOB.replace("Walk(1.0)", "Walk(2.0)"), run) as process:
        assert (
            "initial attributes" in process.communicate(timeout=100)[1] and process.returncode == 1
        )
    assert output_of(JOB.replace('"old"', '"new"'), run)[0].startswith("True [('new'")


def test_the_death_of_the_caller_stops_the_run_at_a_checkpoint():
    with running() as process:
        started = events_in("events", "run_started") + events_in("events", "worker_started")
        process.kill()
        wait_for(lambda: not any(is_running(event["pid"]) for event in started))
    assert output_of(JOB)[0].startswith("True")


def test_a_terminal_shows_progress():
    terminal, other_end = pty.openpty()
    with running(stderr=other_end):
        shown = b""
        while b"walk: superstep" not in shown:
            shown += os.read(terminal, 1000)
        started = events_in("events", "run_started")[0]
    wait_for(lambda: not is_running(started["pid"]))
    os.close(terminal)
    os.close(other_end)


def test_a_bundled_job_leaves_the_gil_free_and_resumes_after_a_stop():
    def stop():
        wait_for(lambda: events_in("events", "superstep"))
        command("stop", "ranks")

    edges = np.random.default_rng(0).integers(50, size=(200, 2))
    options = {"iterations": 2**31 - 1, "name": "ranks", "events": "events"}
    for resumes in False, True:
        Path("events").unlink(missing_ok=True)
        stopper = threading.Thread(target=stop)
        stopper.start()
        with pytest.raises(us.Stopped) as raised:
            us.pagerank(edges, **options)
        stopper.join()
        assert (raised.value.report["resumed_from"] is not None) == resumes
