"""Starts a run's root process, feeds it its inputs, and follows it to its end.

The root is never this process, so the caller's signal handlers, threads and memory stay its own.
The GIL is free while it waits.
"""

import codecs
import contextlib
import fcntl
import json
import mmap
import os
import re
import select
import signal
import subprocess
import sys
import tempfile
import threading
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self, TextIO

from understudy import _errors, _options, _program
from understudy._progress import Progress

_ERROR_MARK = "understudy: error: "
_PIPE_BYTES = 1 << 20
_ERRORS = {2: _errors.InputError, 69: _errors.UnavailableError, 75: _errors.Stopped}


def _warn(text: str) -> None:
    """Attributes the warning to the first caller outside this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(text, _errors.RunWarning, stacklevel=level)


class Launch:
    """The pipes and files of one run. The root gets each as /dev/fd/N."""

    def __init__(self, job: str) -> None:
        self.terms: dict[str, str] = {}
        """What to say in place of some of the engine's words."""
        self._job = job
        self._files = contextlib.ExitStack()
        self._passed: list[int] = []
        self._roots_ends = self._files.enter_context(contextlib.ExitStack())
        self._names: dict[str, str] = {}
        self._feeders: list[threading.Thread] = []
        self._feeding_error: Exception | None = None
        self._usage_error = ""
        self._interrupts = 0
        self._captures = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._files.close()

    def _pass_on(self, descriptor: int, closer: contextlib.ExitStack) -> str:
        self._passed.append(descriptor)
        closer.callback(os.close, descriptor)
        return f"/dev/fd/{descriptor}"

    def feed(self, name: str, pieces: Iterable[Any]) -> str:
        """Returns the path of a pipe with these bytes. Messages call it `name`."""
        reading, writing = os.pipe()
        with contextlib.suppress(PermissionError):
            fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

        def write() -> None:
            try:
                with open(writing, "wb") as pipe:
                    try:
                        pipe.writelines(pieces)
                    except BrokenPipeError:
                        raise
                    except Exception as error:
                        self._feeding_error = error
            except BrokenPipeError:
                pass  # The root has ended, and says why.

        self._feeders.append(threading.Thread(target=write, daemon=True))
        self._feeders[-1].start()
        path = self._pass_on(reading, self._roots_ends)
        self._names[path] = name
        return path

    def capture(self) -> str:
        """Returns the path of a file without a name, which `captured` reads."""
        self._captures = True
        with tempfile.TemporaryFile() as file:
            return self._pass_on(os.dup(file.fileno()), self._files)

    @staticmethod
    def captured(path: str) -> mmap.mmap | None:
        descriptor = int(os.path.basename(path))
        empty = os.fstat(descriptor).st_size == 0
        return None if empty else mmap.mmap(descriptor, 0, access=mmap.ACCESS_COPY)

    def _open(self, path: _options.Path | None) -> TextIO | None:
        if path is None:
            return None
        return self._files.enter_context(open(path, "w", buffering=1, encoding="utf-8"))

    def run(
        self, command: Sequence[str], options: dict[str, Any], last_words: Sequence[str] = ()
    ) -> dict[str, Any] | None:
        """Returns the report, or None on a host that only served as a node. Raises if it fails."""
        options = dict(options)
        report_copy, events_copy = options.pop("report", None), options.pop("events", None)
        if self._captures:
            # No other root could return a result to this caller.
            options.setdefault("failover", "off")
        progress = Progress(self._job, options.pop("quiet", False))
        copy, report_file = self._open(events_copy), self._open(report_copy)
        events, events_end = os.pipe()
        self._files.callback(os.close, events)
        options |= {"events": self._pass_on(events_end, self._roots_ends), "silent": True}
        options["report"] = self.capture()
        report = None
        try:
            with self._start([*command, *_options.words_of(options), *last_words]) as root:
                for line in self._follow(root, events, progress):
                    line = self._with_names(line)
                    if copy:
                        copy.write(line + "\n")
                    progress.add(json.loads(line))
            text = self._with_names(bytes(self.captured(options["report"]) or b"").decode())
            report = json.loads(text) if text else None
            if report_file:
                report_file.write(text)
        finally:
            progress.end(report)
        self._raise_if_failed(root.returncode, report)
        for warning in report["warnings"] if report else ():
            _warn(warning)
        if report and report["dropped"]:
            _warn(f"the result is partial: it lacks the dropped workers {report['dropped']}")
        return report

    def _with_names(self, text: str) -> str:
        for term, meaning in self.terms.items():
            text = text.replace(term, meaning)
        return re.sub(r"/dev/fd/\d+", lambda path: self._names.get(path[0], path[0]), text)

    @contextlib.contextmanager
    def _start(self, command: Sequence[str]) -> Iterator["subprocess.Popen[bytes]"]:
        """When the block ends or this process dies, the kernel tells the root to stop."""
        reading, writing = os.pipe()
        self._pass_on(writing, self._roots_ends)
        with open(reading, "rb") as held:
            root = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                pass_fds=self._passed,
                env=_program.environment(),
            )
            with root:
                try:
                    fcntl.fcntl(writing, fcntl.F_SETOWN, root.pid)
                    fcntl.fcntl(writing, fcntl.F_SETSIG, signal.SIGUSR1)
                    fcntl.fcntl(writing, fcntl.F_SETFL, os.O_ASYNC)
                    self._roots_ends.close()
                    yield root
                finally:
                    held.close()

    def _interrupt(self, root: "subprocess.Popen[bytes]", progress: Progress) -> None:
        # A terminal sends Ctrl-C to the root as well, and SIGUSR1 does not count as a second one.
        self._interrupts += 1
        root.send_signal(signal.SIGUSR1 if self._interrupts == 1 else signal.SIGTERM)
        if self._interrupts == 1:
            progress.say("stopping at a checkpoint; interrupt again to stop now")

    @contextlib.contextmanager
    def _noting_interrupts(self) -> Iterator[list[int]]:
        """A KeyboardInterrupt could come between reading an event and handling it."""
        noted: list[int] = []
        on_main_thread = threading.current_thread() is threading.main_thread()
        if not on_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
            yield noted
            return
        signal.signal(signal.SIGINT, lambda number, _: noted.append(number))
        try:
            yield noted
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)

    def _follow(
        self, root: "subprocess.Popen[bytes]", events: int, progress: Progress
    ) -> Iterator[str]:
        """Yields the events, and passes on what the workers print."""
        assert root.stderr is not None
        decoder = codecs.getincrementaldecoder("utf-8")
        decoders = {events: decoder("replace"), root.stderr.fileno(): decoder("replace")}
        poller, rest, ended = select.poll(), "", False
        for descriptor in decoders:
            poller.register(descriptor, select.POLLIN)
        with self._noting_interrupts() as interrupts:
            while decoders:
                while self._interrupts < len(interrupts):
                    self._interrupt(root, progress)
                ready = poller.poll(0 if ended else 100)
                if ended and not ready:
                    break  # A process that the job has started may keep a pipe open.
                for descriptor, _ in ready:
                    data = os.read(descriptor, _PIPE_BYTES)
                    text = decoders[descriptor].decode(data)
                    if not data:
                        poller.unregister(descriptor)
                        del decoders[descriptor]
                    elif descriptor == events:
                        *lines, rest = (rest + text).split("\n")
                        yield from lines
                    elif self._usage_error or text.startswith(_ERROR_MARK):
                        self._usage_error += text
                    else:
                        progress.write(text)
                progress.tick()
                ended = root.poll() is not None
            self._interrupts = len(interrupts)

    def _raise_if_failed(self, status: int, report: dict[str, Any] | None) -> None:
        if self._feeding_error is not None:
            raise self._feeding_error
        if self._interrupts:
            checkpoint = report and report["checkpoint"]
            kept = f"stopped at superstep {checkpoint}; the same call resumes from there"
            raise KeyboardInterrupt(kept if checkpoint is not None else "")
        if status == 0:
            return
        message = self._with_names(self._usage_error.removeprefix(_ERROR_MARK).strip())
        if report and report["status"] != "running":
            message = report["error"] or "the run was stopped; the same call resumes it"
            traces = [failure["stack_trace"] for failure in report["failures"]]
            message += "".join("\n\n" + trace.rstrip() for trace in [*filter(None, traces)][-1:])
        ended = f"the run's root process ended with status {status}; the same call resumes the run"
        error = _ERRORS.get(status, _errors.JobError)(message or ended)
        error.report = report
        raise error
