"""Times NetworKit on a simple undirected graph: networkit_jobs.py EDGES THREADS JOB

Prints the seconds of the algorithm alone, and its modularity or its greatest core number.
"""

import sys
import time

import networkit
import numpy

path, threads, job = sys.argv[1:4]
networkit.setNumberOfThreads(int(threads))
ends = numpy.fromfile(path, dtype=numpy.uint64).reshape(2, -1)
graph = networkit.Graph(int(ends.max()) + 1)
graph.addEdges((ends[0], ends[1]))
# A copy has each vertex's edges in memory of their own size, and in the order of the vertices.
graph = networkit.Graph(graph)

algorithm = {
    "leiden": networkit.community.ParallelLeiden,
    "louvain": networkit.community.PLM,
    "kcore": networkit.centrality.CoreDecomposition,
}[job](graph)
start = time.perf_counter()
algorithm.run()
print("seconds:", time.perf_counter() - start)
if job == "kcore":
    print("figure:", algorithm.maxCoreNumber())
else:
    print("figure:", networkit.community.Modularity().getQuality(algorithm.getPartition(), graph))
