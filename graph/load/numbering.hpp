// Gives every id its index and every worker its range, while no worker sees all the ids.
//
// It is a sample sort. From the totals of all sorters, each computes its ids' indices and owners.
#pragma once

#include <cstdint>
#include <span>

#include "graph/load/collectives.hpp"
#include "graph/partition.hpp"

namespace understudy::engine {

struct CountedId {
  std::int64_t id;
  /// The numbers of edges to store, including repeats.
  std::uint32_t in_edges;
  std::uint32_t out_edges;
};

struct Numbering {
  Array<std::uint32_t> cuts;     ///< As in `Partition`.
  Array<CountedId> own;          ///< The vertices that this worker owns, with all their edges.
  Array<std::uint32_t> indices;  ///< For each id that this worker has seen.
};

/// `seen` is what this worker's share of the input holds, by ascending id.
Numbering number_vertices(const LoadGroup& group, std::span<const CountedId> seen);

}  // namespace understudy::engine
