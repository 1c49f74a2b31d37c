// Builds the rows of one side of a partition from edges that come in any order.
//
// The rows are cut into buckets that fit the cache, and the number of edges to each is known
// beforehand. An edge goes straight to its bucket's part of the final array, as one 32-bit key: its
// row within the bucket in the high bits, and its source's index in the low bits. So no edge is
// stored twice, and sorting each bucket's keys gives the rows, whatever the order of arrival.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graph/load/key_counts.hpp"
#include "graph/load/source_numbers.hpp"
#include "graph/partition.hpp"
#include "understudy/graph_needs.hpp"

namespace understudy::engine {

class EdgeBuilder {
 public:
  /// `room` has the offsets that the rows would have with their repeats. The first row is that of
  /// `first_index`, and the whole graph has `vertices`. Every weight fits `weight_width` bytes.
  EdgeBuilder(std::span<const std::uint64_t> room, const GraphNeeds& needs,
              std::size_t weight_width, std::uint32_t first_index, std::uint32_t vertices);

  std::uint64_t room() const { return starts_.back(); }

  /// Takes edges to this worker's vertices: `WeightedEdge`s if weights are needed, else `Edge`s.
  /// Several threads may call it at once.
  template <class AnyEdge>
  void add(std::span<const AnyEdge> edges);

  /// Sorts the rows, merges their repeats and counts their sources in `uses`. Returns how many
  /// edges between two different vertices repeated an earlier one.
  std::uint64_t sort(KeyCounts& uses);

  /// Hands the sorted rows over, with each source renumbered.
  void finish(const SourceNumbers& numbers, Grouped<std::uint32_t>& rows, PackedWeights& weights);

 private:
  /// Consecutive buckets, whose rows are packed at the start of their room.
  struct Run {
    std::uint64_t begin = 0;
    std::uint64_t edges = 0;
    std::uint64_t repeats = 0;
  };

  template <class AnyEdge, class Claim>
  void place(std::span<const AnyEdge> edges, const Claim& claim);
  Run sort_buckets(std::size_t first, std::size_t end);
  Run sort_weighted_buckets(std::size_t first, std::size_t end);
  void merge_weights(std::span<const std::uint32_t> keys, std::span<double> weights,
                     std::size_t first_edge);
  void append_rows(std::size_t bucket, std::span<const std::uint32_t> keys, Run& run);
  std::span<std::uint32_t> sources_of(const Run& run) { return {&edges_[run.begin], run.edges}; }

  std::size_t weight_width_;  ///< 0 without weights.
  GraphNeeds::Repeats repeats_;
  std::uint32_t first_index_;
  unsigned source_bits_;
  unsigned row_bits_;
  std::vector<std::uint64_t> starts_;  ///< Of each bucket's room, and then the end of the last.
  std::vector<std::uint64_t> next_;
  std::vector<Run> runs_;
  Array<std::uint64_t> offsets_;
  Array<std::uint32_t> edges_;
  PackedWeights weights_;
};

}  // namespace understudy::engine
