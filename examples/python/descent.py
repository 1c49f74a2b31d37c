"""Least squares by gradient descent, on rows that are shared out among the workers."""

import numpy as np

import understudy as us


class Descent(us.Actor):
    def __init__(self, x: np.ndarray, y: np.ndarray) -> None:
        self.x, self.y = us.shares(x), us.shares(y)
        self.weights = np.zeros(x.shape[1])
        self.rate = 0.5 / len(x)

    def superstep(self, step: us.Step) -> None:
        gradient = self.x.T @ (self.x @ self.weights - self.y)
        self.weights -= self.rate * step.all_reduce(gradient)
        if step.number == 60:
            step.halt()

    def finish(self) -> np.ndarray:
        return self.weights


x = np.random.default_rng(0).normal(size=(10_000, 3))
result = us.run(Descent(x, x @ [1, 2, 3]), workers=3, fault="kill:1@20")
print(result.values[0].round(6))
