// Builds all of a partition's edges, and numbers the vertices that they name.
#pragma once

#include <cstdint>
#include <optional>

#include "graph/load/edge_builder.hpp"
#include "graph/partition.hpp"
#include "understudy/graph_needs.hpp"

namespace understudy::engine {

/// The row offsets of each side before repeats are merged. Empty for a side that is not stored.
struct RowCapacity {
  Array<std::uint64_t> in;
  Array<std::uint64_t> out;
};

/// An undirected graph stores its in-edges alone, which serve as its out-edges too.
inline bool stores_in_edges(const GraphNeeds& needs) { return needs.in_edges || needs.undirected; }
inline bool stores_out_edges(const GraphNeeds& needs) {
  return needs.out_edges && !needs.undirected;
}

class PartitionBuilder {
 public:
  /// `partition` has its cuts and ids, and every weight fits `weight_width` bytes.
  PartitionBuilder(const RowCapacity& room, const GraphNeeds& needs, Partition& partition,
                   int worker, std::size_t weight_width);

  /// Calls `visit(builder, reversed)` for each side that is stored. Out-edges are built as the
  /// in-edges of the reversed graph.
  template <class Visit>
  void for_each_side(const Visit& visit) {
    if (in_) visit(*in_, false);
    if (out_) visit(*out_, true);
  }

  bool is_last(const EdgeBuilder& side) const { return !out_ || &side == &*out_; }

  /// Sets the partition's edges, weights, `sources` and `source_uses`. Returns how many edges
  /// between two different vertices repeated an earlier one.
  std::uint64_t finish();

 private:
  SourceNumbers number_sources(const KeyCounts& in_uses, const KeyCounts& out_uses);

  Partition& partition_;
  int worker_;
  std::optional<EdgeBuilder> in_;
  std::optional<EdgeBuilder> out_;
};

}  // namespace understudy::engine
