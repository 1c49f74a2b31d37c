// What a VertexActor sees of its worker's part of the graph.
//
// A vertex's index is its place among all the ids in order. Its source number is its place among
// this worker's own vertices and their neighbours.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "understudy/graph_actor.hpp"

namespace understudy::detail {

/// Numbers in consecutive groups: one for each vertex, or for each worker.
struct Groups {
  std::span<const std::uint64_t> offsets;
  std::span<const std::uint32_t> items;

  std::size_t size(std::size_t group) const { return offsets[group + 1] - offsets[group]; }
  std::span<const std::uint32_t> operator[](std::size_t group) const {
    return {items.data() + offsets[group], size(group)};
  }
};

/// Compiled once, and not in every job.
void sort_vertices(std::span<Vertex> vertices);

/// It declares every vertex's id as constant state. The rest is set before the job's `prepare`.
class VertexGraph final : public StateBase {
 public:
  explicit VertexGraph(GraphActor* job);

  /// Learns the other workers' ids, once the partition is loaded.
  void gather_ids(Loading& loading);
  void gather_ids(Reloading& reloading);

  /// Throws FatalError, which says that vertex `by` tried `deed`, if no vertex has this id.
  std::uint32_t index_of(std::int64_t id, Vertex by, const char* deed) const;
  int owner_of(std::uint32_t index) const {
    return static_cast<int>(std::upper_bound(cuts.begin(), cuts.end(), index) - cuts.begin()) - 1;
  }
  std::int64_t id_of(Vertex vertex) const { return ids[first + vertex]; }

  /// The tuned sum over in-edges. It reads `slot_count()` values, each source's in its slot.
  std::span<const std::uint32_t> slots() const;
  std::size_t slot_count() const;
  template <class T>
  void sum_over_in_edges(std::span<const T> values, std::span<T> sums) const;

  Array<std::int64_t> ids;              ///< By index.
  std::span<const std::uint32_t> cuts;  ///< Each worker's first index, and then the end.
  std::uint32_t first = 0;              ///< This worker's.
  Vertex vertices = 0;                  ///< How many it has.

  Groups out_edges;     ///< By vertex: the source numbers of its targets.
  EdgeWeights weights;  ///< Of those.
  Groups in_edges;      ///< By vertex: those of its sources.
  Groups sources;       ///< By owner, and so by source number: the indices.
  Groups exports;       ///< By worker: the vertices here that are its sources.
  std::span<const std::uint32_t> source_uses;  ///< By source number: its edges to this worker.

 private:
  const char* lacks_device_code() const override { return "VertexActor"; }
  TypeTag stored_type() const override { return tagged<>("vertex_graph"); }
  bool is_constant() const override { return true; }
  std::span<const std::byte> save() const override;
  void restore(std::span<const std::byte> bytes) override;
  void before_prepare() override;

  engine::Graph* graph_;
};

}  // namespace understudy::detail
