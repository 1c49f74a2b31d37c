"""The two programs of the package: the engine with its bundled jobs, and the one for actors."""

import os
import sys
from typing import NoReturn

_FOLDER = os.path.dirname(os.path.abspath(__file__))

BUNDLED = [os.path.join(_FOLDER, "bin", "understudy")]
FOR_ACTORS = [sys.executable, "-P", os.path.join(_FOLDER, "__main__.py")]


def environment() -> dict[str, str]:
    # A restarted worker must go through a set of strings in the order in which the first one did.
    return {"UNDERSTUDY_PYTHON": sys.executable, "PYTHONHASHSEED": "0", **os.environ}


def exec_program() -> NoReturn:
    """The `understudy` command."""
    import signal

    for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execve(BUNDLED[0], ["understudy", *sys.argv[1:]], environment())
