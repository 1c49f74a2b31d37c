// Builds a partition's in-edges from edges that come in any order.
//
// The rows are cut into buckets that fit the cache, and the number of edges to each is known
// beforehand. An edge goes straight to its bucket's part of the final array, as one 32-bit key: its
// row within the bucket above the index of its source. So no edge is stored twice, and sorting
// each bucket's keys gives the rows, whatever the order of arrival.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graph/partition.hpp"
#include "graph/tally.hpp"

namespace understudy::engine {

class InEdgeBuilder {
 public:
  /// `room` has the offsets that the rows would have with their repeats. `partition` has its cuts.
  InEdgeBuilder(std::span<const std::uint64_t> room, Partition& partition, int worker);

  /// Takes edges to this worker's vertices. Several threads may call it at once.
  void add(std::span<const Edge> edges);

  /// Sets the partition's `in_edges`, `sources` and `source_uses`. Returns how many edges between
  /// two different vertices repeated an earlier one.
  std::uint64_t finish(bool keep_repeats);

 private:
  /// Consecutive buckets, whose rows are packed at the start of their room.
  struct Run {
    std::uint64_t begin = 0;
    std::uint64_t edges = 0;
    std::uint64_t repeats = 0;
  };

  template <class Claim>
  void place(std::span<const Edge> edges, const Claim& claim);
  Run sort_buckets(std::size_t first, std::size_t end, bool keep_repeats);
  void append_rows(std::size_t bucket, std::span<const std::uint32_t> keys, bool keep_repeats,
                   Run& run);
  Array<std::uint32_t> number_sources(const Tally& uses);

  Partition& partition_;
  int worker_;
  std::uint32_t first_index_;
  unsigned source_bits_;
  unsigned row_bits_;
  std::vector<std::uint64_t> starts_;  ///< Of each bucket's room, and then the end of the last.
  std::vector<std::uint64_t> next_;
  Array<std::uint32_t> edges_;
};

}  // namespace understudy::engine
