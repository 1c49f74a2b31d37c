// Connected components, on the public graph primitives.
//
// Each worker runs union-find with Afforest's sampling (Sutton, Ben-Nun and Barak): after two edges
// per vertex, the vertices that are joined to the graph's greatest hub are done. An edge between
// two of them adds nothing, and any other edge is seen from its other end. The sets of different
// workers are then joined through the ghosts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "understudy/local_graph.hpp"
#include "understudy/union_find.hpp"

namespace understudy {
namespace components {

inline constexpr std::size_t kSampledEdges = 2;

/// Joins each vertex to the ends of its first edges, or else those that are not `done` to the rest.
template <bool kSample>
struct JoinEdges {
  UNDERSTUDY_HOST_DEVICE void operator()(std::size_t vertex) const {
    const Slots own = lists.own();
    if (!kSample && done[vertex] != 0) return;
    lists.prefetch_out(own, vertex);
    const Edges out = lists.out(own[vertex]);
    const std::size_t end = kSample && out.size() > kSampledEdges ? kSampledEdges : out.size();
    Slot joined = sets.parent(own[vertex]);
    for (std::size_t e = kSample ? 0 : kSampledEdges; e < end; ++e)
      joined = sets.join(out[e], joined);
  }

  Adjacency lists;
  UnionFind sets;
  View<const std::uint8_t> done;
};

struct MarkChildren {
  UNDERSTUDY_HOST_DEVICE void operator()(std::size_t vertex) const {
    marks[vertex] = parents[vertex] == parent ? 1 : 0;
  }

  View<const Slot> parents;
  View<std::uint8_t> marks;
  std::size_t parent;
};

}  // namespace components

/// Holds the memory for one search of an undirected graph, so a job can make it in `prepare`.
class ComponentFinder {
 public:
  explicit ComponentFinder(const LocalGraph& graph);

  /// A collective that returns, for each `Vertex`, the least id in its component. `lists` are the
  /// graph's for kernels: `GraphActor::adjacency()`, or the graph itself in a job for the CPU
  /// alone.
  template <class Lists>
  Array<std::int64_t> find(Step& step, const Lists& lists) && {
    const Slots own = graph_.own();
    const UnionFind sets(roots_.write());
    for_each_index(own.size(), components::JoinEdges<true>{lists, sets, {nullptr, 0}});
    sets.flatten();

    // Which vertices are done is fixed beforehand, so that the timing of threads cannot affect it.
    if (const std::optional<Slot> hub = find_hub(step)) {
      const Slot giant = roots_.read().part(*hub, 1).get().front();
      for_each_index(own.size(), components::MarkChildren{roots_.read().part(own[0], own.size()),
                                                          done_.write(), giant});
    }
    for_each_index(own.size(), components::JoinEdges<false>{lists, sets, done_.read()});
    sets.flatten();
    label(step);
    return std::move(labels_);
  }

 private:
  /// The slot of the vertex with the most edges, if this worker knows it.
  std::optional<Slot> find_hub(Step& step) const;
  void label(Step& step);

  LocalGraph graph_;
  std::uint64_t own_hub_ = 0;  ///< Its degree in the high 32 bits, and its index in the low.
  Array<Slot> roots_;
  Array<std::uint8_t> done_;
  Array<std::int64_t> labels_;
};

}  // namespace understudy
