"""Helpers of the Python tests. They do not import the package, which some builds lack."""

import contextlib
import json
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[2]


def command(*words, status=0, program="understudy", **options):
    """Runs a C++ program, and returns what it printed: (output, messages)."""
    environment = {"UNDERSTUDY_PYTHON": sys.executable, **os.environ, **options.pop("env", {})}
    path = Path(os.environ["UNDERSTUDY_PROGRAMS"], program)
    ended = subprocess.run(
        [path, *map(str, words)], capture_output=True, env=environment, timeout=300, **options
    )
    messages = ended.stderr.decode(errors="replace")
    assert ended.returncode == status, messages
    return ended.stdout, messages


def wait_for(condition):
    deadline = time.monotonic() + 200
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return found


def events_in(path, name):
    lines = Path(path).read_text().split("\n")[:-1] if Path(path).exists() else []
    return [event for event in map(json.loads, lines) if event["event"] == name]


def is_running(pid):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


@contextlib.contextmanager
def script(text, *arguments, **options):
    """Starts a script in a session of its own, and ends it with the block."""
    Path("script.py").write_text(textwrap.dedent(text))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    words = [sys.executable, "script.py", *arguments]
    with subprocess.Popen(words, start_new_session=True, **pipes | options) as process:
        try:
            yield process
        finally:
            process.kill()


def output_of(text, *arguments, **options):
    with script(text, *arguments, **options) as process:
        output, messages = process.communicate(timeout=600)
        assert process.returncode == 0, messages
        return output, messages
