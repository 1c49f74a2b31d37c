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

#include "graph/partition.hpp"

namespace understudy::engine {

/// Calls `visit(number, ways)` for each other vertex that an own one is joined to, ascending.
/// `ways` is 2 if a directed graph joins them both ways, and else 1.
template <class Visit>
[[gnu::always_inline]] inline void for_each_neighbour(const Partition& partition,
                                                      std::uint32_t vertex, std::uint32_t self,
                                                      const Visit& visit) {
  const std::span<const std::uint32_t> in = partition.in_edges[vertex];
  if (partition.counts.undirected != 0) {
    std::uint32_t last = self;
    for (const std::uint32_t number : in) {
      if (number != last && number != self) visit(number, 1U);
      last = number;
    }
    return;
  }
  const std::span<const std::uint32_t> out = partition.out_edges[vertex];
  for (std::size_t i = 0, j = 0; i < in.size() || j < out.size();) {
    const std::uint32_t from = i < in.size() ? in[i] : UINT32_MAX;
    const std::uint32_t to = j < out.size() ? out[j] : UINT32_MAX;
    const std::uint32_t number = std::min(from, to);
    while (i < in.size() && in[i] == number) ++i;
    while (j < out.size() && out[j] == number) ++j;
    if (number != self) visit(number, from == to ? 2U : 1U);
  }
}

class Oriented {
 public:
  /// Makes the lists of the own vertices. `degrees` counts the neighbours, by source number.
  Oriented(const Partition& partition, std::uint32_t first_own,
           std::span<const std::uint32_t> degrees);

  /// By source number. Ranks count from 1, and 0 stands for any vertex that is not known here.
  std::span<const std::uint32_t> ranks() const { return ranks_; }
  /// By rank: the source number.
  std::span<const std::uint32_t> numbers() const { return numbers_; }

  std::span<const std::uint32_t> list(std::uint32_t number) const {
    return {lists_[number], lengths_[number]};
  }
  /// Gives a ghost a list that lives elsewhere.
  void set_list(std::uint32_t number, std::span<const std::uint32_t> list) {
    lists_[number] = list.data();
    lengths_[number] = static_cast<std::uint32_t>(list.size());
  }

  /// For each triangle whose middle vertex is here, adds to each corner how many ways the other two
  /// are joined. `links` goes by source number.
  void count_links(std::span<std::uint64_t> links) const;

 private:
  template <bool kDirected>
  class Counter;

  void rank_vertices(std::span<const std::uint32_t> degrees);

  const Partition& partition_;
  std::uint32_t first_own_;
  Array<std::uint32_t> ranks_;
  Array<std::uint32_t> numbers_;
  Array<const std::uint32_t*> lists_;
  Array<std::uint32_t> lengths_;
  Array<std::uint32_t> entries_;
};

}  // namespace understudy::engine
