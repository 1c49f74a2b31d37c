"""Data-parallel training with PyTorch. Kill any worker: the weights end with the same bits.

The model, the optimizer, the random generator behind dropout and the place in the shuffled data are
all restored, though no line here saves them.
"""

import argparse
import hashlib

import torch

import understudy as us


def make_model() -> torch.nn.Module:
    nn = torch.nn
    return nn.Sequential(nn.Linear(784, 1260), nn.ReLU(), nn.Dropout(0.1), nn.Linear(1260, 10))


def make_data(rows: int) -> tuple[torch.Tensor, torch.Tensor]:
    generator = torch.Generator().manual_seed(0)
    x = torch.randn(rows, 784, generator=generator)
    return x, (x @ torch.randn(784, 10, generator=generator)).argmax(1)


class Training(us.Actor):
    loss = us.Gauge()

    def __init__(self, x: torch.Tensor, y: torch.Tensor, steps: int, batch: int = 64) -> None:
        self.x, self.y = us.shares(x), us.shares(y)
        self.steps, self.batch = steps, batch

    def load(self) -> None:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)  # All workers start with the same weights.
            self.model = make_model()
        parameters = list(self.model.parameters())
        self.optimizer = torch.optim.SGD(parameters, lr=0.05, momentum=0.9)
        # The gradients are views of one tensor, so one all-reduce sums them in place.
        sizes = [parameter.numel() for parameter in parameters]
        self.gradients = torch.zeros(sum(sizes))
        for parameter, part in zip(parameters, self.gradients.split(sizes), strict=True):
            parameter.grad = part.view_as(parameter)
        self.unseen = torch.empty(0, dtype=torch.int64)

    def superstep(self, step: us.Step) -> None:
        if len(self.unseen) == 0:
            self.unseen = torch.randperm(len(self.x))
        rows, self.unseen = self.unseen[: self.batch], self.unseen[self.batch :]
        self.gradients.zero_()
        loss = torch.nn.functional.cross_entropy(self.model(self.x[rows]), self.y[rows])
        (loss / self.workers).backward()
        step.all_reduce(self.gradients, out=self.gradients)
        self.optimizer.step()
        self.loss.set(loss.item())
        if step.number + 1 == self.steps:
            step.halt()

    def finish(self) -> torch.Tensor:
        return torch.nn.utils.parameters_to_vector(self.model.parameters())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--fault", help="such as kill:1@150")
    given = parser.parse_args()
    result = us.run(
        Training(*make_data(4096), given.steps), workers=given.workers, fault=given.fault
    )
    print("loss:", result.report["gauges"]["loss"])
    print("weights:", hashlib.sha256(result.values[0].numpy()).hexdigest())
