"""`run` and `check`. They import what they need late, so that the package loads fast."""

import os
import subprocess
import tempfile
import warnings
from typing import Any

from understudy import _errors, _options, _program
from understudy._actor import Actor, declarations_of
from understudy._result import CheckResult, Result


def _require_actor(job: object) -> None:
    if isinstance(job, type) and issubclass(job, Actor):
        raise TypeError(f"pass an instance, such as {job.__name__}(), and not the class")
    if not isinstance(job, Actor):
        raise TypeError(f"a job must be an understudy.Actor, not {type(job).__name__}")
    if type(job).superstep is Actor.superstep:
        raise TypeError(f"{type(job).__name__} needs a method superstep(self, step)")


def _drop_processes(options: dict[str, Any]) -> None:
    processes = options.pop("processes", None)
    if processes and options.get("workers") is None and not options.get("nodes"):
        options["workers"] = processes
    if processes not in (None, options.get("workers")):
        message = "each worker of an Actor is a process of its own, so processes= has no effect"
        warnings.warn(message, _errors.RunWarning, stacklevel=4)


def _run_actor(actor: Actor, options: dict[str, Any]) -> Result:
    from understudy import _columns, _packing, _payload
    from understudy._launch import Launch

    for option in "output", "outputs", "inputs", "cache", "top":
        if option in options:
            raise TypeError(f"an Actor returns its result from finish, so it takes no {option}=")
    _drop_processes(options)
    name = type(actor).__name__.lower()
    payload = _payload.Payload(actor, options.pop("seed", 0), options.get("threads"))
    resumed = os.fspath(options.pop("resume", None) or "")
    with Launch(name) as launch:
        launch.terms = {
            "the program's build has": "the actor's code, or a package that it uses, has",
            "the file piped in as '<job>' has": "the actor's initial attributes or its seed have",
        }
        options |= declarations_of(actor) | {"output": launch.capture(), "output_format": "columns"}
        command = [*_program.FOR_ACTORS, "run-actor", name, *payload.digests, resumed]
        report = launch.run(command, options, [launch.feed("the actor", payload.pieces)])
        if report is None:
            return Result({})
        values = [None] * len(report["workers"])
        for workers, pickles in _columns.read_all(launch.captured(options["output"]))[1]:
            for worker, pickled in zip(workers.to_pylist(), pickles, strict=True):
                values[worker] = _packing.unpack_copy(pickled.as_buffer(), payload.definitions)
        return Result(report, values)


def run(job: Actor | str, data: Any = None, /, **options: Any) -> Result:
    """Runs an actor, or the bundled job of that name on `data`.

    The keywords are the command line's options, with underscores in place of dashes: see `Options`.
    An actor also takes `seed`, for the workers' global random generators, and `resume`, the id or
    name of a run that is to go on although its code has changed.

    Ctrl-C stops the run at a checkpoint, and the same call resumes it.
    """
    if isinstance(job, str):
        from understudy._bundled import run_bundled

        return run_bundled(job, data, options, wants_model=True)
    _require_actor(job)
    if data is not None:
        raise TypeError("give an actor its data through its constructor, as with shares(data)")
    return _run_actor(job, options)


def check(job: Actor, /, **options: Any) -> CheckResult:
    """Kills each worker in each superstep, in one run after another, and compares the results.

    It takes the options of `understudy check`, such as `workers` and `max_crashes`, and `seed`.
    """
    from understudy import _payload

    _require_actor(job)
    payload = _payload.Payload(job, options.pop("seed", 0), options.get("threads"))
    options.pop("processes", None)
    with tempfile.NamedTemporaryFile(prefix="understudy-actor-") as file:
        file.writelines(payload.pieces)
        file.flush()
        command = [*_program.FOR_ACTORS, "check-actor", type(job).__name__.lower(), file.name]
        ended = subprocess.run(
            command + _options.words_of(options | declarations_of(job)),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=_program.environment(),
            errors="replace",
        )
    error = ended.stderr.rpartition("understudy: error: ")[2].strip()
    if ended.returncode == 2:
        raise _errors.InputError(error)
    return CheckResult(ended.returncode == 0, ended.stdout.strip() or error)
