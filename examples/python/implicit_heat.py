"""Heat in a square plate by implicit time steps, each solved with conjugate gradients.

Each worker has a band of rows. A superstep is one time step, with a halo exchange and two sums in
every iteration of the solver.
"""

import argparse

import numpy as np

import understudy as us


class ImplicitHeat(us.Actor):
    iterations = us.Counter()

    def __init__(self, field: np.ndarray, steps: int, rate: float = 2.0) -> None:
        self.field = us.shares(field)
        self.steps, self.rate = steps, rate

    def apply(self, step: us.Step, values: np.ndarray) -> np.ndarray:
        """(1 - rate * Laplacian) values, with zeros beyond the edges."""
        padded = np.pad(values, 1)
        neighbours = [w for w in (self.worker - 1, self.worker + 1) if 0 <= w < self.workers]
        for other in neighbours:
            self.send(other, values[0 if other < self.worker else -1])
        step.sync(neighbours)
        for other in neighbours:
            padded[0 if other < self.worker else -1, 1:-1] = self.inbox(other)[0]
        around = padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:]
        result: np.ndarray = values + self.rate * (4 * values - around)
        return result

    def superstep(self, step: us.Step) -> None:
        residual = self.field - self.apply(step, self.field)
        direction = residual.copy()
        norm = step.all_reduce(float(np.vdot(residual, residual)))
        while norm > 1e-20:
            applied = self.apply(step, direction)
            length = norm / step.all_reduce(float(np.vdot(direction, applied)))
            self.field += length * direction
            residual -= length * applied
            norm, last_norm = step.all_reduce(float(np.vdot(residual, residual))), norm
            direction = residual + norm / last_norm * direction
            self.iterations.add(self.worker == 0)
        if step.number + 1 == self.steps:
            step.halt()

    def finish(self) -> np.ndarray:
        return self.field


def hot_spot(size: int) -> np.ndarray:
    field = np.zeros((size, size))
    field[size // 2, size // 2] = 1
    return field


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=64)
    parser.add_argument("--steps", type=int, default=10)
    parser.add_argument("--workers", type=int, default=3)
    parser.add_argument("--fault", help="such as kill:1@5")
    given = parser.parse_args()
    job = ImplicitHeat(hot_spot(given.size), given.steps)
    result = us.run(job, workers=min(given.workers, given.size), fault=given.fault)
    print("peak:", np.vstack(result.values).max(), result.report["counters"])
