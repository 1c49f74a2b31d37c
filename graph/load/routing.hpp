// Sends every edge to the worker that owns its target and, for out-edges, to that of its source.
#pragma once

#include <cstdint>
#include <span>

#include "graph/load/collectives.hpp"
#include "graph/load/partition_builder.hpp"

namespace understudy::engine {

struct Routes {
  std::span<const std::uint32_t> index_of_key;
  std::span<const std::uint32_t> cuts;
  bool both_ways = false;  ///< Whether an edge is also sent reversed, unless it is a self-loop.
  bool self_loops = false;
  bool weighted = false;
};

/// Sends `edges`, which are between keys, and their `weights` in bounded rounds, and frees them as
/// they go. Gives what arrives to `builder`. `most_edges` is the most that any worker has.
void route_edges(const LoadGroup& group, Array<Edge> edges, PackedWeights weights,
                 std::size_t most_edges, const Routes& routes, PartitionBuilder& builder);

}  // namespace understudy::engine
