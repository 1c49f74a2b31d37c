// Views of the edges that leave a worker's vertices.
#pragma once

#include <cstddef>
#include <cstdint>

#include "understudy/detail/edge_rows.hpp"
#include "understudy/output.hpp"

namespace understudy {

/// The out-edges of each vertex, by ascending target. An undirected edge leaves both of its ends.
class OutEdges {
 public:
  /// How many leave `v`.
  UNDERSTUDY_HOST_DEVICE std::size_t count(Vertex v) const {
    return rows_.offsets[v + 1] - rows_.offsets[v];
  }
  /// The id at which an edge ends. `edge` is below `count(v)`.
  UNDERSTUDY_HOST_DEVICE std::int64_t target(Vertex v, std::size_t edge) const {
    return known_ids_[rows_.ends[rows_.offsets[v] + edge]];
  }
  /// 1 if the job needs no weights.
  UNDERSTUDY_HOST_DEVICE double weight(Vertex v, std::size_t edge) const {
    return rows_.weights[rows_.offsets[v] + edge];
  }

  /// What `output.write(out_edges())` does: an edge list, with the columns source, target and, if
  /// the job needs weights, weight. An undirected edge is listed once.
  void write_to(Output& output) const;

 private:
  friend class GraphActor;

  OutEdges(detail::EdgeRows rows, const std::int64_t* known_ids, View<const std::int64_t> ids,
           bool undirected)
      : rows_(rows), known_ids_(known_ids), ids_(ids), undirected_(undirected) {}

  detail::EdgeRows rows_;
  const std::int64_t* known_ids_;
  View<const std::int64_t> ids_;
  bool undirected_;
};

/// For each vertex, the sum of the weights of its out-edges. Without weights each edge counts 1.
class OutWeights {
 public:
  UNDERSTUDY_HOST_DEVICE double operator[](Vertex v) const {
    return sums_ != nullptr ? sums_[v] : degrees_[v];
  }

 private:
  friend class GraphActor;

  OutWeights(const double* sums, const std::uint32_t* degrees) : sums_(sums), degrees_(degrees) {}

  const double* sums_;
  const std::uint32_t* degrees_;
};

}  // namespace understudy
