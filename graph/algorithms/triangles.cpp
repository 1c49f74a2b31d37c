// Ghosts learn their degrees, then the lists of oriented.hpp, and send back what was counted for
// them. A list crosses only to the workers that own a possible middle vertex in it.
#include "understudy/algorithms/triangles.hpp"

#include <numeric>
#include <utility>
#include <vector>

#include "graph/algorithms/oriented.hpp"
#include "understudy/host_loops.hpp"

namespace understudy {
namespace {

using engine::Oriented;

constexpr std::size_t kListsPerTask = 4096;

HostArray<std::uint32_t> count_neighbours(Step& step, const LocalGraph& graph) {
  HostArray<std::uint32_t> degrees(graph.slots());
  const std::span<std::uint32_t> own = graph.own_part(degrees);
  const bool is_plain = graph.is_undirected() && graph.is_simple();
  for_each_range(own.size(), kListsPerTask, [&](std::size_t begin, std::size_t end) {
    for (std::size_t vertex = begin; vertex < end; ++vertex) {
      const Slot self = graph.own()[vertex];
      auto degree = static_cast<std::uint32_t>(is_plain ? graph.out(self).size() : 0);
      if (!is_plain) engine::for_each_neighbour(graph, self, [&](auto, auto) { ++degree; });
      own[vertex] = degree;
    }
  });
  graph.update_ghosts(step, degrees);
  return degrees;
}

// For each ghost that the peer has of this worker, a length. Then the lists, as indices.
std::vector<std::uint32_t> lists_for(int peer, const LocalGraph& graph, const Oriented& oriented) {
  const std::span<const Vertex> vertices = graph.ghosts_on(peer);
  const std::span<const Slot> slots = oriented.slots();
  const Slots theirs = graph.slots_of(peer);
  std::vector<std::uint32_t> part(vertices.size());
  // Nothing after the peer's last vertex is read, and the first entry is no middle vertex.
  for_each_range(vertices.size(), kListsPerTask, [&](std::size_t begin, std::size_t end) {
    for (std::size_t place = begin; place < end; ++place) {
      const std::span<const std::uint32_t> ranks = oriented.list(graph.own()[vertices[place]]);
      std::size_t length = ranks.size();
      while (length > 1 && !theirs.contains(slots[ranks[length - 1]])) --length;
      part[place] = length > 1 ? static_cast<std::uint32_t>(length) : 0;
    }
  });
  part.resize(std::accumulate(part.begin(), part.end(), part.size()));
  std::uint32_t* next = part.data() + vertices.size();
  for (std::size_t place = 0; place < vertices.size(); ++place) {
    for (const std::uint32_t rank :
         oriented.list(graph.own()[vertices[place]]).first(part[place])) {
      *next++ = graph.index(slots[rank]);
    }
  }
  return part;
}

// Gives the ghosts their lists, and returns the memory that holds them.
std::vector<HostArray<std::uint32_t>> trade_lists(Step& step, const LocalGraph& graph,
                                                  Oriented& oriented) {
  HostArray<std::uint32_t> rank_of_index(graph.total_vertices());
  for (Slot slot = 0; slot < graph.slots(); ++slot) {
    rank_of_index[graph.index(slot)] = oriented.ranks()[slot];
  }
  std::vector<std::vector<std::uint32_t>> parts(graph.workers());
  for (int peer = 0; peer < graph.workers(); ++peer) parts[peer] = lists_for(peer, graph, oriented);

  struct Incoming {
    std::vector<std::uint32_t> lengths;
    std::uint32_t* next = nullptr;
  };
  std::vector<Incoming> incoming(graph.workers());
  std::vector<HostArray<std::uint32_t>> entries(graph.workers());
  step.all_to_all(parts, [&](int sender, std::span<const std::uint32_t> run) {
    parts.clear();  // They are in the log by now, and none is for this worker.
    auto& [lengths, next] = incoming[sender];
    const Slots ghosts = graph.slots_of(sender);
    if (lengths.size() < ghosts.size()) {
      const std::size_t count = std::min(run.size(), ghosts.size() - lengths.size());
      lengths.insert(lengths.end(), run.begin(), run.begin() + count);
      run = run.subspan(count);
      if (lengths.size() < ghosts.size()) return;
      entries[sender].resize(std::accumulate(lengths.begin(), lengths.end(), std::size_t{0}));
      const std::uint32_t* list = next = entries[sender].data();
      for (std::size_t place = 0; place < ghosts.size(); list += lengths[place++]) {
        oriented.set_list(ghosts[place], {list, lengths[place]});
      }
    }
    for (const std::uint32_t index : run) *next++ = rank_of_index[index];
  });
  return entries;
}

}  // namespace

TriangleCounts count_triangles(Step& step, const LocalGraph& graph) {
  TriangleCounts counts{count_neighbours(step, graph), HostArray<std::uint64_t>(graph.slots())};
  {
    Oriented oriented(graph, counts.neighbours);
    const auto ghost_lists = trade_lists(step, graph, oriented);
    oriented.count_links(counts.links);
  }
  graph.reduce_ghosts(step, counts.links);
  return counts;
}

}  // namespace understudy
