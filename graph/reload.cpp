#include <algorithm>
#include <utility>
#include <vector>

#include "graph/id_keys.hpp"
#include "graph/in_edges.hpp"
#include "graph/load.hpp"
#include "graph/load_note.hpp"

namespace understudy::engine {
namespace {

// Finds the index of any id, from the ids that each worker kept.
class IndexFinder {
 public:
  IndexFinder(Reloading& reloading, const Partition& partition)
      : keys_(4 * partition.counts.vertices) {
    Array<Edge> by_index(partition.counts.vertices);
    std::vector<IdEdge> loops;
    for (int worker = 0; worker + 1 < static_cast<int>(partition.cuts.size()); ++worker) {
      const LoadNote note = decode_note(reloading.kept(worker));
      loops.clear();
      for (const std::int64_t id : note.partition.ids) loops.push_back({id, id});
      keys_.convert(loops, by_index.data() + partition.cuts[worker]);
    }
    index_of_key_ = Array<std::uint32_t>(keys_.table_size());
    for (std::uint32_t index = 0; index < by_index.size(); ++index) {
      index_of_key_[by_index[index].source] = index;
    }
  }

  /// An id that is unknown, in a file that has changed, gets index 0.
  std::vector<Edge> convert(std::span<const IdEdge> edges) {
    const auto index = [&](std::uint32_t key) {
      return key < index_of_key_.size() ? index_of_key_[key] : 0;
    };
    std::vector<Edge> converted(edges.size());
    keys_.convert(edges, converted.data());
    for (Edge& edge : converted) edge = {index(edge.source), index(edge.target)};
    return converted;
  }

 private:
  IdKeys keys_;
  Array<std::uint32_t> index_of_key_;
};

// The directed edges that `listed` stands for, and that lead to the indices `first` to `end`.
std::vector<Edge> edges_into(std::span<const Edge> listed, const GraphInput& input,
                             std::uint32_t first, std::uint32_t end) {
  std::vector<Edge> edges(2 * listed.size());
  std::size_t count = 0;
  const auto offer = [&](Edge edge) {
    edges[count] = edge;
    count += edge.target - first < end - first ? 1 : 0;
  };
  for (const Edge edge : listed) {
    const bool loop = edge.source == edge.target;
    if (!loop || input.multigraph) offer(edge);
    if (!loop && input.undirected) offer({edge.target, edge.source});
  }
  edges.resize(count);
  return edges;
}

}  // namespace

Partition reload_partition(Reloading& reloading, int worker, const GraphOptions& options) {
  const GraphInput input(options);
  LoadNote note = decode_note(reloading.kept(worker));
  Partition& partition = note.partition;
  IndexFinder finder(reloading, partition);
  InEdgeBuilder builder(note.room, partition, worker);
  const auto bad_line = read_in_pieces(input.edges, input.edges.body(), [&](auto piece) {
    builder.add(edges_into(finder.convert(piece), input, partition.cuts[worker],
                           partition.cuts[worker + 1]));
  });
  if (bad_line) input.edges.refuse(*bad_line);
  builder.finish(input.multigraph);
  return std::move(partition);
}

}  // namespace understudy::engine
