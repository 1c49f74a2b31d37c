"""Times igraph: igraph_jobs.py VERTICES WEIGHTED_EDGES DIRECTED SOURCE FOLDER JOB...

Loads a simple graph once. Each job writes FOLDER/JOB.tsv as understudy would. Prints the seconds
of the load, and of each job's computing and writing. SOURCE is a place among the vertices.
"""

import sys
import time

import igraph
import numpy

vertex_path, edge_path, directed, source, folder, *jobs = sys.argv[1:]


def timed(label, work, *arguments):
    start = time.perf_counter()
    result = work(*arguments)
    print(f"{label}: {time.perf_counter() - start}")
    return result


def load():
    ids = numpy.loadtxt(vertex_path, dtype=numpy.int64)
    table = numpy.loadtxt(edge_path, dtype=numpy.int64)
    ends = numpy.searchsorted(ids, table[:, :2])
    return ids, igraph.Graph(len(ids), ends, directed == "1"), table[:, 2].astype(float).tolist()


def least_ids(components):
    _, firsts = numpy.unique(components, return_index=True)
    return ids[firsts[components]].tolist()


def write(job, values):
    with open(f"{folder}/{job}.tsv", "w") as file:
        lines = zip(ids.tolist(), least_ids(values) if job == "wcc" else values, strict=True)
        file.writelines(f"{vertex}\t{value}\n" for vertex, value in lines)


ids, graph, weights = timed("load", load)
methods = {
    "bfs": lambda: graph.distances(int(source))[0],
    "sssp": lambda: graph.distances(int(source), weights=weights)[0],
    "wcc": lambda: graph.connected_components("weak").membership,
    "lcc": lambda: graph.transitivity_local_undirected(mode="zero"),
}
for job in jobs:
    values = timed(f"{job} compute", methods[job])
    timed(f"{job} write", write, job, values)
