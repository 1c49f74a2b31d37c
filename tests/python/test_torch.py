"""PyTorch in an actor's state, messages and collectives."""

import importlib
import os
import signal
import threading

import numpy as np
import torch

import understudy as us
from support import SOURCES, events_in, wait_for
from understudy import _packing, _payload

NONE = _packing.Definitions()


def test_training_survives_kill_9_with_the_same_weights(monkeypatch):
    def kill():
        wait_for(lambda: len(events_in("events", "checkpoint_committed")) >= 2)
        pid = next(e["pid"] for e in events_in("events", "worker_started") if e["worker"] == 1)
        assert pid > 1
        os.kill(pid, signal.SIGKILL)

    monkeypatch.syspath_prepend(SOURCES / "examples/python")
    example = importlib.import_module("torch_training")
    # An epoch takes 8 steps, so the checkpoints fall within epochs.
    job = example.Training(*example.make_data(1000), steps=300)
    calm = us.run(job, workers=2)
    killer = threading.Thread(target=kill)
    killer.start()
    struck = us.run(job, workers=2, checkpoint_every=13, events="events")
    killer.join()
    (recovery,) = struck.report["recoveries"]
    assert (recovery["kind"], recovery["workers"]) == ("confined", [1]) and recovery["checkpoint"]
    assert all(torch.equal(weights, calm.values[0]) for weights in struck.values)
    assert struck.report["gauges"]["loss"] < 0.1


def test_restored_tensors_keep_their_gradients_and_what_they_share():
    model = torch.nn.Sequential(torch.nn.Linear(3, 200), torch.nn.BatchNorm1d(200))
    optimizer = torch.optim.Adam(model.parameters())
    model(torch.randn(4, 3)).square().sum().backward()
    optimizer.step()
    array, flat = np.zeros(10), torch.zeros(6, dtype=torch.bfloat16)
    state = model, optimizer, array, torch.from_numpy(array[2:]), flat, flat[2:].view(2, 2).T
    others = torch.empty(0), torch.eye(2).to_sparse(), torch.Generator().manual_seed(4)
    packed = _packing.pack_state((state, others), NONE).joined()
    (new_model, new_optimizer, array, shared, flat, view), others = _packing.unpack_copy(
        packed, NONE
    )
    for one in optimizer, new_optimizer:
        one.step()
    assert all(map(torch.equal, model.parameters(), new_model.parameters()))
    shared += 1
    view += 1
    assert array.sum() == 8 and flat.tolist() == [0, 0, 1, 1, 1, 1]
    assert flat.resize_(100).shape == (100,) and others[0].resize_(3).shape == (3,)
    assert others[1].is_sparse and others[2].initial_seed() == 4


class Exchange(us.Actor):
    def __init__(self, model=None):
        self.model = model

    def superstep(self, step):
        own = torch.full((300, 100), self.worker + 1.0, requires_grad=True)
        assert step.all_reduce(own.sum()).item() == 90_000
        assert step.all_reduce(own.T, "max")[7, 7] == 2 and own[7, 7] == self.worker + 1
        assert step.all_reduce(own.detach().bfloat16()).dtype == torch.bfloat16
        self.send_to_all(own[:, 0])
        step.sync()
        assert [int(row.sum()) for row in self.inbox()] == [300, 600]
        self.model = step.broadcast(torch.nn.Linear(200, 200), 1)
        step.halt()

    def finish(self):
        return self.model


def test_collectives_and_messages_take_tensors_and_modules():
    first, second = us.run(Exchange(), workers=2).values
    assert torch.equal(first.weight, second.weight) and first.weight.requires_grad


def test_gradients_reach_a_parameter_through_its_restored_view():
    weights = torch.nn.Parameter(torch.zeros(3))
    packed = _packing.pack_state((weights, weights[1:]), NONE).joined()
    weights, view = _packing.unpack_copy(packed, NONE)
    view.sum().backward()
    assert weights.grad.tolist() == [0, 1, 1]


def test_equal_models_have_equal_digests():
    def digests(seed):
        torch.manual_seed(seed)
        return _payload.Payload(Exchange(torch.nn.Linear(3, 3)), 0, None).digests

    assert digests(1) == digests(1) != digests(2)
