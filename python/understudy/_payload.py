"""What the workers of an actor are given: their settings, its code, and the instance."""

import logging
import operator
import os
import pickle
import struct
import sys
from typing import Any

from understudy import _code, _packing
from understudy._actor import Actor
from understudy._arrays import ALIGNMENT
from understudy._errors import InputError
from understudy._worker import Settings

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def _thread_variables(threads: int | None) -> dict[str, str]:
    """A BLAS gives other bits with other threads, so their number must not follow the host."""
    fallback = str(threads or os.environ.get(_THREAD_VARIABLES[0], 1))
    return {
        name: fallback if threads else os.environ.get(name, fallback) for name in _THREAD_VARIABLES
    }


class Payload:
    def __init__(self, actor: Actor, seed: int, threads: int | None) -> None:
        seed = operator.index(seed)
        if seed < 0:
            raise InputError(f"seed must be a whole number from 0 up, not {seed!r}")
        survey = _code.Survey()
        self.definitions = survey.definitions
        culprit: tuple[Any, str] = actor, "self"
        try:
            data_digest = survey.digest((actor, seed))
            culprit = type(actor), type(actor).__name__
            code_digest = survey.code_digest()
            code = _packing.pack_state(self.definitions.by_name, _packing.Definitions())
            instance = _packing.pack_state(actor, self.definitions)
        except Exception as error:
            cause = _code.explain_unpicklable(*culprit, _packing.Definitions(), error)
            raise InputError(f"{cause}. Create it in the actor's prepare instead") from error
        self.digests = code_digest.hex()[:32], data_digest.hex()[:32]

        modules = survey.modules
        path = [os.path.abspath(folder) for folder in sys.path]
        variables = _thread_variables(threads)
        log_level = logging.root.level if logging.root.handlers else None
        uses_torch = "torch" in modules.installed
        settings = pickle.dumps(
            Settings(path, variables, modules.sources, modules.lines, seed, uses_torch, log_level)
        )
        settings += bytes(-(8 + len(settings)) % ALIGNMENT)
        self._owners = code, instance
        self.pieces = [
            struct.pack("<Q", len(settings)),
            settings,
            *code.pieces(),
            *instance.pieces(),
        ]
