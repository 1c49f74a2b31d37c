"""The global random generators of `random`, NumPy and PyTorch."""

import random
import sys
from typing import Any

import numpy as np


def seed(*keys: int) -> None:
    words = np.random.SeedSequence(keys).generate_state(3).tolist()
    random.seed(words[0])
    np.random.seed(words[1])
    if torch := sys.modules.get("torch"):
        torch.manual_seed(words[2])


def states() -> dict[str, Any]:
    saved: dict[str, Any] = {
        "random": random.getstate(),
        "numpy": np.random.get_state(legacy=False),
    }
    if torch := sys.modules.get("torch"):
        saved["torch"] = torch.get_rng_state()
        if torch.cuda.is_initialized():
            saved["cuda"] = torch.cuda.get_rng_state_all()
    return saved


def restore(saved: dict[str, Any]) -> None:
    random.setstate(saved["random"])
    np.random.set_state(saved["numpy"])
    if "torch" in saved:
        import torch

        torch.set_rng_state(saved["torch"])
        if "cuda" in saved:
            torch.cuda.set_rng_state_all(saved["cuda"])
