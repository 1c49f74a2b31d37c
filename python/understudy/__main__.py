"""`python -m understudy`: the `understudy` command, except that `join` joins a run of an actor.

The root and the workers of such a run are this file too, started by its path.
"""

import os
import sys

if not __package__:
    sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    import understudy  # noqa: F401  (It must be this copy of the package.)

    del sys.path[0]

from understudy import _program


def _main() -> None:
    command, *words = sys.argv[1:] or [""]
    if command not in ("join", "run-actor", "check-actor", "column-type"):
        _program.exec_program()
    from understudy import _native

    _native.start(list(map(os.fsencode, _program.FOR_ACTORS)))
    os.environ.update(_program.environment())
    if command == "column-type":
        print(_native.column_type(os.fsencode(words[0]), words[1]))
        return
    commands = {"join": _native.join, "run-actor": _native.run, "check-actor": _native.check}
    sys.exit(commands[command](list(map(os.fsencode, words))))


_main()
