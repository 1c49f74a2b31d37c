// Triangle counting, on the public graph primitives.
#pragma once

#include <cstdint>

#include "understudy/host_loops.hpp"
#include "understudy/local_graph.hpp"

namespace understudy {

/// Both go by slot, and hold only for the own vertices.
struct TriangleCounts {
  /// How many other vertices one is joined to, either way.
  HostArray<std::uint32_t> neighbours;
  /// How many edges lead from one of those to another. An undirected edge leads both ways, so each
  /// triangle of an undirected graph counts twice.
  HostArray<std::uint64_t> links;
};

/// A collective on the host. A directed graph needs its in-edges. Self-loops and repeated edges add
/// nothing.
TriangleCounts count_triangles(Step& step, const LocalGraph& graph);

}  // namespace understudy
