"""The contenders of the section `python`: python_jobs.py PACKAGE_FOLDER CORES FUNCTION [EDGES]

Each function returns its seconds, and a number by which the results are compared.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, sys.argv[1])
sys.path.insert(0, str(Path(__file__).parents[3] / "examples/python"))

import understudy as us

CORES = int(sys.argv[2])
SUMS = 1_000_000
STEPS = 400
Measured = tuple[float, float]


def timed(work: Callable[[], Any]) -> Measured:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, float(result)


def text_edges(path: str) -> Any:
    import pandas as pd

    return pd.read_csv(path, sep=" ", names=["source", "target"], comment="#")


def write_parquet(path: str) -> Measured:
    """As pandas does by default."""
    if not os.path.exists(path + ".parquet"):
        text_edges(path).to_parquet(path + ".draft")
        os.rename(path + ".draft", path + ".parquet")
    return 0, 0


def simple_edges(path: str) -> Any:
    """Without repeats or self-loops, and with the ids 0 to n - 1, which the peers need."""
    import pandas as pd

    if not os.path.exists(kept := path + ".simple.parquet"):
        ends = np.sort(text_edges(path).to_numpy(), axis=1)
        edges = pd.DataFrame(ends[ends[:, 0] != ends[:, 1]]).drop_duplicates().to_numpy()
        numbers = np.unique(edges, return_inverse=True)[1].reshape(edges.shape)
        pd.DataFrame(numbers, columns=["source", "target"]).to_parquet(path + ".draft")
        os.rename(path + ".draft", kept)
    return pd.read_parquet(kept)


def greatest_of_frame(ranks: Any) -> Any:
    import pandas as pd

    return pd.DataFrame({"id": np.arange(len(ranks)), "rank": ranks})["rank"].max()


def ranks(path: str) -> Measured:
    edges = simple_edges(path)
    return timed(lambda: us.pagerank(edges, undirected=True, quiet=True)["rank"].max())


def networkit_ranks(path: str) -> Measured:
    import networkit

    def work() -> Any:
        ends = tuple(edges[end].to_numpy(np.uint64) for end in edges)
        graph = networkit.GraphFromCoo(ends, n=int(edges.max().max()) + 1)
        return greatest_of_frame(networkit.centrality.PageRank(graph).run().scores())

    edges = simple_edges(path)
    return timed(work)


def igraph_ranks(path: str) -> Measured:
    import igraph

    edges = simple_edges(path)
    return timed(lambda: greatest_of_frame(igraph.Graph(edges=edges.to_numpy()).pagerank()))


def median_call(call: Callable[[Any, str], Any]) -> Measured:
    import pandas as pd

    ring = pd.DataFrame({"source": range(10), "target": [*range(1, 10), 0]})
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        ring.to_csv(file.name, index=False)
        calls = [timed(lambda: call(ring, file.name)) for _ in range(31)]
    return statistics.median(seconds for seconds, _ in calls), calls[0][1]


def small_call() -> Measured:
    return median_call(lambda ring, _: us.pagerank(ring)["rank"][0])


def small_command() -> Measured:
    command = [Path(us.__file__).with_name("bin") / "understudy", "run", "pagerank", "--quiet"]
    return median_call(lambda _, path: subprocess.check_output([*command, path]).split()[1])


class Sums(us.Actor):
    def superstep(self, step: us.Step) -> None:
        self.measured = timed(lambda: sum(step.all_reduce(0.5) for _ in range(SUMS)))
        step.halt()

    def finish(self) -> Measured:
        return self.measured


def sums() -> Measured:
    return us.run(Sums(), workers=CORES, quiet=True).values[0]


def under_mpirun(rank_work: Callable[[Any], Any]) -> Measured:
    if "OMPI_COMM_WORLD_RANK" not in os.environ:
        own = Path(sys.executable).with_name("mpirun")
        options = (
            f"--allow-run-as-root --oversubscribe --use-hwthread-cpus -n {CORES} --mca pml ob1"
        )
        options += " --mca btl self,vader --mca oob_tcp_if_include lo"
        program = str(own) if own.exists() else "mpirun"
        os.execvp(program, [program, *options.split(), sys.executable, *sys.argv])
    from mpi4py.MPI import COMM_WORLD

    COMM_WORLD.Barrier()
    return timed(lambda: rank_work(COMM_WORLD))


def mpi_sums() -> Measured:
    return under_mpirun(lambda world: sum(world.allreduce(0.5) for _ in range(SUMS)))


def mpi_buffer_sums() -> Measured:
    def work(world: Any) -> float:
        own, total = np.full(1, 0.5), np.empty(1)
        for _ in range(SUMS):
            world.Allreduce(own, total)
        return total[0] * SUMS

    return under_mpirun(work)


def training() -> Measured:
    from torch_training import Training, make_data

    result = us.run(Training(*make_data(4096), STEPS), workers=CORES, threads=1, quiet=True)
    return result.report["seconds"]["compute"], result.values[0].norm().item()


def ddp_rank(rank: int, store: str, results: Any) -> None:
    import torch
    from torch_training import make_data, make_model

    torch.set_num_threads(1)
    torch.distributed.init_process_group("gloo", f"file://{store}", rank=rank, world_size=CORES)
    x, y = (data.chunk(CORES)[rank] for data in make_data(4096))
    torch.manual_seed(0)
    model = torch.nn.parallel.DistributedDataParallel(make_model(), gradient_as_bucket_view=True)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.05, momentum=0.9)

    def work() -> float:
        unseen = torch.empty(0, dtype=torch.int64)
        for _ in range(STEPS):
            unseen = unseen if len(unseen) else torch.randperm(len(x))
            rows, unseen = unseen[:64], unseen[64:]
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(model(x[rows]), y[rows]).backward()
            optimizer.step()
        return torch.nn.utils.parameters_to_vector(model.parameters()).norm().item()

    torch.distributed.barrier()
    results.put(timed(work))
    torch.distributed.destroy_process_group()


def ddp_training() -> Measured:
    from torch import multiprocessing

    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    results = multiprocessing.get_context("spawn").SimpleQueue()
    with tempfile.TemporaryDirectory() as folder:
        multiprocessing.spawn(ddp_rank, (folder + "/store", results), CORES)
    return results.get()


if __name__ == "__main__":
    seconds, figure = globals()[sys.argv[3]](*sys.argv[4:])
    sys.stdout.write(f"seconds: {seconds}\nresult: {figure}\n")
