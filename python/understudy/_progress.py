"""Shows a run's events in a terminal, a notebook or a log."""

import shutil
import sys
import time
from typing import Any

_SILENT_SECONDS = 1.0
_SECONDS_BETWEEN_LOG_LINES = 30.0


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class Progress:
    """A call that ends within a second shows only what the job logs, and its recoveries."""

    def __init__(self, job: str, quiet: bool) -> None:
        self._job = job
        self._quiet = quiet
        self._started = time.monotonic()
        self._next_shown = self._started + _SILENT_SECONDS
        self._place = "starting"
        self._total = ""
        self._details: dict[str, str] = {}
        self._notebook = _in_notebook()
        self._terminal = not self._notebook and sys.stderr is not None and sys.stderr.isatty()
        self._display: Any = None
        self._line_is_open = False
        self._was_shown = False

    def add(self, event: dict[str, Any]) -> None:
        match event["event"]:
            case "run_started":
                self._place = "loading"
                if event["expected_supersteps"]:
                    self._total = f" of {event['expected_supersteps']}"
                if event["resumed_from"] is not None:
                    self.say(f"resuming from the checkpoint of superstep {event['resumed_from']}")
            case "superstep":
                self._place = f"superstep {event['superstep']}{self._total}"
            case "writing":
                self._place = "writing the result"
            case "checkpoint_committed":
                self._details[""] = f"checkpoint at {event['superstep']}"
            case "gauges":
                for name, gauge in event["gauges"].items():
                    last = gauge["last"]
                    self._details[name] = (
                        f"{name} {last if isinstance(last, str) else f'{last:.6g}'}"
                    )
            case "recovery_ended":
                workers = ", ".join(map(str, event["workers"]))
                self.say(
                    f"recovered worker {workers} in {event['seconds']:.2f} s: {event['cause']}"
                )
            case "node_lost":
                self.say(f"lost the node {event['node']}: {event['cause']}")
            case "rebalanced":
                workers = ", ".join(map(str, event["workers"]))
                self.say(f"moved worker {workers} to other hosts in {event['seconds']:.2f} s")
            case "note" if not event["text"].startswith("read "):
                self.say(event["text"])

    def say(self, line: str) -> None:
        if not self._quiet:
            self.write(f"understudy: {line}\n")

    def write(self, text: str) -> None:
        if sys.stderr is not None:
            sys.stderr.write("\r\x1b[K" + text if self._line_is_open else text)
            sys.stderr.flush()
        self._line_is_open = False

    def tick(self) -> None:
        now = time.monotonic()
        if self._quiet or now < self._next_shown:
            return
        live = self._notebook or self._terminal
        self._next_shown = now + (0.25 if live else _SECONDS_BETWEEN_LOG_LINES)
        self._show(", ".join([self._place, *self._details.values()]))

    def end(self, report: dict[str, Any] | None) -> None:
        if self._was_shown:
            self._show(
                f"{report['status']} after {report['supersteps']} supersteps" if report else "ended"
            )
        if self._line_is_open:
            self._line_is_open = False
            self.write("\n")

    def _show(self, state: str) -> None:
        self._was_shown = True
        line = f"{self._job}: {state} ({time.monotonic() - self._started:.0f} s)"
        if self._notebook:
            from IPython.display import DisplayHandle

            first, self._display = self._display is None, self._display or DisplayHandle()
            (self._display.display if first else self._display.update)(
                {"text/plain": line}, raw=True
            )
        elif self._terminal:
            self.write(line[: shutil.get_terminal_size().columns - 1])
            self._line_is_open = True
        else:
            self.say(line)
