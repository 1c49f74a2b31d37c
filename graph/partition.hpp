// One worker's part of a graph.
//
// A vertex has three numbers. Its id is the user's. Its index is its place among all the ids in
// order, and each worker owns a range of indices. Its source number is its place among the vertices
// that one worker knows: its own, and those of other workers that have an edge to one of its own.
#pragma once

#include <cstdint>
#include <span>

#include "kernels/pull_layout.hpp"
#include "understudy/detail/array.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {

/// Indices have 32 bits, with room left for the padding of the pull kernel.
inline constexpr std::uint64_t kMostVertices = 4'000'000'000;

/// Throws InputError if a vertex has more edges than 32 bits can count.
inline std::uint32_t as_degree(std::uint64_t edges) {
  if (edges > UINT32_MAX) throw InputError("more than 4294967295 edges leave one vertex");
  return static_cast<std::uint32_t>(edges);
}

/// An edge between two indices or, before there are any, between two keys.
struct Edge {
  std::uint32_t source;
  std::uint32_t target;
};

/// Figures of the whole graph. An undirected edge counts once.
struct GraphCounts {
  std::uint64_t vertices = 0;
  std::uint64_t edges = 0;
  std::uint64_t repeated_edges = 0;
  std::uint64_t self_loops = 0;

  bool operator==(const GraphCounts&) const = default;
};

/// Values in consecutive groups: one for each worker, or for each vertex.
template <class T>
struct Grouped {
  Array<std::uint64_t> offsets;  ///< Where each group starts, and then the end of the last.
  Array<T> items;

  std::size_t groups() const { return offsets.size() - 1; }
  std::span<const T> operator[](std::size_t group) const {
    return {items.data() + offsets[group], items.data() + offsets[group + 1]};
  }
};

struct Partition {
  GraphCounts counts;
  /// Each worker's first index, and then the number of vertices.
  Array<std::uint32_t> cuts;

  Array<std::int64_t> ids;
  Array<std::uint32_t> out_degrees;
  /// For each own vertex, the source numbers of its in-edges, ascending.
  Grouped<std::uint32_t> in_edges;

  /// By source number, and so grouped by owner: the index.
  Grouped<std::uint32_t> sources;
  /// By source number: how many of the in-edges come from it.
  Array<std::uint32_t> source_uses;
  /// For each other worker, the own vertices that are among its sources, ascending.
  Grouped<std::uint32_t> exports;

  /// Calls `visit(name, array)` for each of the arrays above.
  template <class Self, class Visit>
  static void for_each_array(Self& self, const Visit& visit) {
    visit("cuts", self.cuts);
    visit("ids", self.ids);
    visit("out-degrees", self.out_degrees);
    visit("in-edge offsets", self.in_edges.offsets);
    visit("in-edges", self.in_edges.items);
    visit("source offsets", self.sources.offsets);
    visit("sources", self.sources.items);
    visit("source uses", self.source_uses);
    visit("export offsets", self.exports.offsets);
    visit("exports", self.exports.items);
  }
};

}  // namespace understudy::engine
