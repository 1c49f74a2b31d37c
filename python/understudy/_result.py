"""What a run returns."""

import html
import subprocess
from dataclasses import dataclass, field
from typing import Any

from understudy import _program


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """In a notebook, it displays the workers' timeline."""

    report: dict[str, Any]
    """The JSON report. It is empty on a host of a cluster that was not the root."""
    values: list[Any] = field(default_factory=list)
    """What each worker's `finish` returned, or None for a worker that was dropped."""
    frame: Any = None
    """The result of a bundled job, unless it went to a file."""
    model: Any = None
    """The model that `kmeans` or `logreg` has fitted, to be passed as `model=`."""

    def __repr__(self) -> str:
        if not self.report:
            return "<Result: this host served as a node>"
        return (
            "<Result: {job} {status} after {supersteps} supersteps in {seconds[total]:.2f} s"
        ).format(**self.report) + f", recoveries: {len(self.report['recoveries'])}>"

    def page(self) -> str:
        """The HTML page of `understudy report`. It needs the run's entry in the registry."""
        if not self.report.get("id"):
            raise LookupError("this run is not in the registry")
        made = subprocess.run([*_program.BUNDLED, "report", self.report["id"]], capture_output=True)
        if made.returncode != 0:
            raise LookupError(made.stderr.decode(errors="replace").strip())
        return made.stdout.decode(errors="replace")

    def _repr_html_(self) -> str | None:
        try:
            page = html.escape(self.page())
        except LookupError:
            return None
        style = "width: 100%; height: 28em; border: 0"
        return f'<div><iframe sandbox style="{style}" srcdoc="{page}"></iframe></div>'


@dataclass(frozen=True)
class CheckResult:
    """What `check` found. It is true if no crash changed anything."""

    ok: bool
    message: str

    def __bool__(self) -> bool:
        return self.ok
