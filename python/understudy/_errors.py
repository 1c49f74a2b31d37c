"""The exceptions that jobs raise, and those that end a call."""

from typing import Any


class Error(Exception):
    """The base of this package's exceptions."""

    report: dict[str, Any] | None = None
    """The run's report, if the exception ended a run."""


class TransientError(Error):
    """Raise it in a job to restart the worker, with backoff, while the restart budget lasts."""


class FatalError(Error):
    """Raise it in a job to fail the run at once."""


class InputError(FatalError, ValueError):
    """The data or an option is wrong. A job may raise it too."""


class JobError(Error):
    """The job failed. The message ends with the worker's traceback."""


class UnavailableError(Error):
    """A device or a host is missing, or a limit such as `ulimit -u` was reached."""


class Stopped(Error):
    """The run was stopped from outside, as by `understudy stop`. The same call resumes it."""


class RunWarning(UserWarning):
    """A warning from the engine, such as that records were skipped."""
