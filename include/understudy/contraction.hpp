// `ContractedGraph`: a graph with one vertex for each group of another graph's vertices.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "understudy/local_graph.hpp"

namespace understudy {

/// A collective that replaces labels below `bound` by the numbers from 0, keeping their order.
/// Returns how many different labels all workers have.
std::uint32_t renumber(Step& step, std::span<std::uint32_t> labels, std::size_t bound);

/// Declared state that holds a distributed graph, which is empty at first.
///
///     ContractedGraph coarse{this, "coarse"};
///     const auto group = coarse.contract(step, local_graph(), labels);   // then coarse.graph()
class ContractedGraph final : public detail::Member {
 public:
  ContractedGraph(Job* job, const std::string& name);

  /// A collective that merges the vertices of `graph` that have the same label. `labels` has one
  /// for each slot, below `graph.total_vertices()`; those of ghosts are ignored. `graph` may be
  /// this one's own, and is then no longer valid.
  ///
  /// The new vertices are in the order of their labels. Edges with the same ends become one with
  /// the sum of their weights, unless that is zero, and those within a group become its self-loop.
  /// A vertex's edges are in no fixed order. A directed graph keeps only its out-edges.
  ///
  /// Returns, for each `Vertex` of this worker in `graph`, the index of its new vertex.
  std::vector<std::uint32_t> contract(Step& step, const LocalGraph& graph,
                                      std::span<const std::uint32_t> labels);

  /// Valid until the next `contract` or `clear`. It throws FatalError if there is no graph.
  LocalGraph graph() const;
  bool empty() const { return cuts_.size() == 0; }
  /// Frees the memory. Every worker should do so, or none.
  void clear();

 private:
  void before_prepare() override { ghost_lists_ = {}; }
  void link_ghosts(Step& step);

  State<bool> undirected_;
  ArrayState<std::uint32_t> cuts_;
  ArrayState<std::uint64_t> offsets_;
  ArrayState<Slot> ends_;
  ArrayState<double> weights_;
  ArrayState<std::uint32_t> indices_;
  ArrayState<std::uint64_t> slot_starts_;
  ArrayState<std::uint64_t> export_starts_;
  ArrayState<Vertex> exports_;
  mutable detail::GhostLists ghost_lists_;
};

}  // namespace understudy
