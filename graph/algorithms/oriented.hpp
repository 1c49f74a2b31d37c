// A worker's edges with each one pointing to its end of greater degree, and the triangles in them.
//
// Vertices are ranked by descending degree, ties by index, so all workers agree on the order. A
// vertex's list holds the ranks of its neighbours that come before it, ascending; that keeps even
// a hub's list short. In a directed graph, one that is joined both ways is listed twice.
//
// A triangle is found once, by the owner of its middle vertex: that marks its own list, and reads
// the list of each later neighbour up to itself. Hubs have the first ranks, so most marks that are
// read share a few cache lines.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "understudy/host_loops.hpp"
#include "understudy/local_graph.hpp"

namespace understudy::engine {

/// Calls `visit(slot, ways)` for each other vertex that an own one is joined to. `ways` is 2 if a
/// directed graph joins them both ways, and else 1.
template <class Visit>
[[gnu::always_inline]] inline void for_each_neighbour(const LocalGraph& graph, Slot self,
                                                      const Visit& visit) {
  const Edges out = graph.out(self);
  if (graph.is_undirected()) {
    Slot last = self;
    for (const Slot slot : out) {
      if (slot != last && slot != self) visit(slot, 1U);
      last = slot;
    }
    return;
  }
  const Edges in = graph.in(self);
  for (std::size_t i = 0, j = 0; i < in.size() || j < out.size();) {
    const Slot from = i < in.size() ? in[i] : UINT32_MAX;
    const Slot to = j < out.size() ? out[j] : UINT32_MAX;
    const Slot slot = std::min(from, to);
    while (i < in.size() && in[i] == slot) ++i;
    while (j < out.size() && out[j] == slot) ++j;
    if (slot != self) visit(slot, from == to ? 2U : 1U);
  }
}

class Oriented {
 public:
  /// Makes the lists of the own vertices. `degrees` counts the neighbours, by slot.
  Oriented(const LocalGraph& graph, std::span<const std::uint32_t> degrees);

  /// By slot. Ranks count from 1, and 0 stands for any vertex that is not known here.
  std::span<const std::uint32_t> ranks() const { return ranks_; }
  /// By rank.
  std::span<const Slot> slots() const { return slots_; }

  std::span<const std::uint32_t> list(Slot slot) const { return {lists_[slot], lengths_[slot]}; }
  /// Gives a ghost a list that lives elsewhere.
  void set_list(Slot slot, std::span<const std::uint32_t> list) {
    lists_[slot] = list.data();
    lengths_[slot] = static_cast<std::uint32_t>(list.size());
  }

  /// For each triangle whose middle vertex is here, adds to each corner how many ways the other two
  /// are joined. `links` goes by slot.
  void count_links(std::span<std::uint64_t> links) const;

 private:
  template <bool kDirected>
  class Counter;

  void rank_vertices();

  LocalGraph graph_;
  std::span<const std::uint32_t> degrees_;
  HostArray<std::uint32_t> ranks_;
  HostArray<Slot> slots_;
  HostArray<const std::uint32_t*> lists_;
  HostArray<std::uint32_t> lengths_;
  HostArray<std::uint32_t> entries_;
};

}  // namespace understudy::engine
