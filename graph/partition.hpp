// One worker's part of a graph.
//
// A vertex has three numbers. Its id is the user's. Its index is its place among all the ids in
// order, and each worker owns a range of indices. Its source number, which jobs know as its `Slot`,
// is its place among the vertices that one worker knows: its own, and those of other workers that
// its edges name. Source numbers ascend with the indices, and those of its own vertices are
// consecutive.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "formats/limits.hpp"
#include "graph/packed_weights.hpp"
#include "understudy/detail/array.hpp"
#include "understudy/detail/edge_rows.hpp"
#include "understudy/errors.hpp"
#include "understudy/output.hpp"

namespace understudy::engine {

inline constexpr const char* kTooManyIds =
    "one worker read more vertex ids than it can number; use more --workers";

/// Throws InputError if a vertex has more edges than 32 bits can count.
inline std::uint32_t as_degree(std::uint64_t edges) {
  if (edges > UINT32_MAX) throw InputError("more than 4294967295 edges meet at one vertex");
  return static_cast<std::uint32_t>(edges);
}

/// An edge between two indices or, before there are any, between two keys.
struct Edge {
  std::uint32_t source;
  std::uint32_t target;
};

struct WeightedEdge {
  std::uint32_t source;
  std::uint32_t target;
  double weight;
};

/// `edge` as an `Edge`, or as a `WeightedEdge` with `weights[place]`.
template <class AnyEdge>
AnyEdge with_weight(Edge edge, EdgeWeights weights, std::size_t place) {
  if constexpr (std::is_same_v<AnyEdge, Edge>) {
    return edge;
  } else {
    return {edge.source, edge.target, weights[place]};
  }
}

/// Figures of the whole graph. An undirected edge counts once.
struct GraphCounts {
  std::uint64_t vertices = 0;
  std::uint64_t edges = 0;
  std::uint64_t repeated_edges = 0;
  std::uint64_t self_loops = 0;
  /// 1 or 0. They are as wide as the rest, to leave no padding.
  std::uint64_t undirected = 0;
  std::uint64_t weighted = 0;
  std::uint64_t multigraph = 0;  ///< Whether repeats or self-loops may have been kept.

  bool operator==(const GraphCounts&) const = default;
  friend detail::TypeTag type_tag(detail::TypeOf<GraphCounts>) {
    return detail::tagged<>("graph_counts");
  }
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

  /// Each worker's least id. An empty worker has the next one's, or no entry if none follows.
  Array<std::int64_t> first_ids;

  Array<std::int64_t> ids;
  /// If the file's ids are text: those of the whole graph, by index. See `detail::IdTexts`.
  Grouped<char> id_texts;
  Array<std::uint32_t> out_degrees;
  /// For each own vertex, the source numbers of its in-edges, ascending.
  Grouped<std::uint32_t> in_edges;
  /// Likewise its out-edges. An undirected graph has none here: see `outgoing`.
  Grouped<std::uint32_t> out_edges;
  /// Parallel to the items of `in_edges` and `out_edges`, if the job needs weights.
  PackedWeights in_weights;
  PackedWeights out_weights;

  /// By source number, and so grouped by owner: the index.
  Grouped<std::uint32_t> sources;
  /// By source number, if the job needs out-edges: the id.
  Array<std::int64_t> source_ids;
  /// By source number: how many of the in-edges come from it.
  Array<std::uint32_t> source_uses;
  /// For each other worker, the own vertices that are among its sources, ascending.
  Grouped<std::uint32_t> exports;

  const Grouped<std::uint32_t>& outgoing() const {
    return counts.undirected != 0 ? in_edges : out_edges;
  }
  const PackedWeights& outgoing_weights() const {
    return counts.undirected != 0 ? in_weights : out_weights;
  }

  bool has_in_edges() const { return in_edges.offsets.size() != 0; }
  bool has_out_edges() const { return outgoing().offsets.size() != 0; }
  bool has_weights() const { return counts.weighted != 0; }

  detail::EdgeRows in_rows() const {
    return {in_edges.offsets.data(), in_edges.items.data(), in_weights.view(in_edges.items.size())};
  }
  detail::EdgeRows out_rows() const {
    return {outgoing().offsets.data(), outgoing().items.data(),
            outgoing_weights().view(outgoing().items.size())};
  }

  detail::IdTexts texts() const { return {id_texts.offsets, id_texts.items.data()}; }
  std::string id_text(std::int64_t id) const {
    return texts().has(id) ? std::string(texts().of(id)) : std::to_string(id);
  }

  /// The worker that has the vertex with this id, if any has.
  int owner_of_id(std::int64_t id) const {
    const auto next = std::ranges::upper_bound(first_ids, std::max(id, first_ids[0]));
    return static_cast<int>(next - first_ids.begin()) - 1;
  }
  /// This worker's vertex with this id.
  std::optional<std::uint32_t> find(std::int64_t id) const {
    const auto* place = std::ranges::lower_bound(ids, id);
    if (place == ids.end() || *place != id) return std::nullopt;
    return static_cast<std::uint32_t>(place - ids.begin());
  }

  template <class Self, class Visit>
  static void for_each_array(Self& self, const Visit& visit) {
    visit("cuts", self.cuts);
    visit("first ids", self.first_ids);
    visit("ids", self.ids);
    visit("id text offsets", self.id_texts.offsets);
    visit("id texts", self.id_texts.items);
    visit("out-degrees", self.out_degrees);
    visit("in-edge offsets", self.in_edges.offsets);
    visit("in-edges", self.in_edges.items);
    visit("in-weights", self.in_weights);
    visit("out-edge offsets", self.out_edges.offsets);
    visit("out-edges", self.out_edges.items);
    visit("out-weights", self.out_weights);
    visit("source ids", self.source_ids);
    visit("source offsets", self.sources.offsets);
    visit("sources", self.sources.items);
    visit("source uses", self.source_uses);
    visit("export offsets", self.exports.offsets);
    visit("exports", self.exports.items);
  }
};

}  // namespace understudy::engine
