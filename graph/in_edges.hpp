// Builds a partition's in-edges from edges that come in any order.
#pragma once

#include <cstdint>
#include <span>

#include "graph/partition.hpp"

namespace understudy::engine {

/// The number of edges to each vertex is known beforehand, so each goes straight to its row and
/// none is stored twice. The rows are then sorted, which makes the order of arrival irrelevant.
class InEdgeBuilder {
 public:
  /// `room` has the offsets of the rows with their repeats. `partition` has its cuts.
  InEdgeBuilder(std::span<const std::uint64_t> room, Partition& partition, int worker);

  /// Takes edges to this worker's vertices. Several threads may call it at once.
  void add(std::span<const Edge> edges);

  /// Sets the partition's `in_edges`, `sources` and `source_uses`. Returns how many edges between
  /// two different vertices repeated an earlier one.
  std::uint64_t finish(bool keep_repeats);

 private:
  struct Run {
    std::uint64_t begin = 0;  ///< Where its rows are, until the gaps between runs are closed.
    std::uint64_t edges = 0;
    std::uint64_t repeats = 0;
  };

  Run sort_rows(std::size_t first_row, std::size_t end_row, bool keep_repeats,
                std::span<std::uint32_t> uses);
  void number_sources(std::span<std::uint32_t> uses);

  std::span<const std::uint64_t> room_;
  Partition& partition_;
  int worker_;
  std::uint32_t first_index_;
  Array<std::uint64_t> next_;
  Array<std::uint32_t> edges_;
};

}  // namespace understudy::engine
