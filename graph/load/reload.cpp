#include <utility>
#include <vector>

#include "graph/load/id_keys.hpp"
#include "graph/load/load.hpp"
#include "graph/load/load_note.hpp"
#include "graph/load/text_keys.hpp"

namespace understudy::engine {
namespace {

// Finds the index of any id, from the ids that each worker kept.
class IndexFinder {
 public:
  IndexFinder(Reloading& reloading, const Partition& partition)
      : keys_(4 * partition.counts.vertices), texts_(partition.texts()) {
    Array<Edge> by_index(partition.counts.vertices);
    for (int worker = 0; worker + 1 < static_cast<int>(partition.cuts.size()); ++worker) {
      const LoadNote note = decode_note(reloading.kept(worker));
      add(note.partition.ids, by_index.data() + partition.cuts[worker]);
    }
    index_of_key_ = Array<std::uint32_t>(texts_.empty() ? keys_.table_size() : text_keys_.size());
    for (std::uint32_t index = 0; index < by_index.size(); ++index) {
      index_of_key_[by_index[index].source] = index;
    }
  }

  /// An id that is unknown, in a file that has changed, gets index 0.
  std::vector<Edge> convert(const EdgeBatch& batch) {
    const auto index = [&](std::uint32_t key) {
      return key < index_of_key_.size() ? index_of_key_[key] : 0;
    };
    std::vector<Edge> converted(batch.size);
    if (texts_.empty()) {
      keys_.convert({batch.edges.data(), batch.size}, converted.data());
    } else {
      text_keys_.convert(batch.texts, converted.data());
    }
    for (Edge& edge : converted) edge = {index(edge.source), index(edge.target)};
    return converted;
  }

 private:
  void add(std::span<const std::int64_t> ids, Edge* converted) {
    std::vector<IdEdge> loops;
    std::vector<std::string_view> texts;
    for (const std::int64_t id : ids) {
      if (texts_.empty()) loops.push_back({id, id});
      if (!texts_.empty()) texts.insert(texts.end(), 2, texts_.of(id));
    }
    keys_.convert(loops, converted);
    text_keys_.convert(texts, converted);
  }

  IdKeys keys_;
  TextKeys text_keys_;
  detail::IdTexts texts_;
  Array<std::uint32_t> index_of_key_;
};

// Gives `side` the directed edges that `listed` stands for, with targets in [own[0], own[1]).
template <class AnyEdge>
void add_edges_into(std::span<const Edge> listed, EdgeWeights weights, const GraphNeeds& needs,
                    const std::uint32_t* own, EdgeBuilder& side) {
  std::vector<AnyEdge> edges(2 * listed.size());
  std::size_t count = 0;
  const auto offer = [&, first = own[0], size = own[1] - own[0]](Edge edge, std::size_t place) {
    edges[count] = with_weight<AnyEdge>(edge, weights, place);
    count += edge.target - first < size ? 1 : 0;
  };
  for (std::size_t place = 0; place < listed.size(); ++place) {
    const Edge edge = listed[place];
    const bool loop = edge.source == edge.target;
    if (!loop || needs.self_loops) offer(edge, place);
    if (!loop && needs.undirected) offer({edge.target, edge.source}, place);
  }
  side.add(std::span<const AnyEdge>(edges.data(), count));
}

// A replay may use another build, whose job has other rules than the one that kept the note.
void follow_counts(const GraphCounts& counts, GraphNeeds& needs) {
  needs.undirected = counts.undirected != 0;
  if (counts.multigraph != 0 || !needs.self_loops) return;
  needs.self_loops = false;
  needs.repeats = GraphNeeds::kLeastWeight;
}

void find_source_ids(Reloading& reloading, Partition& partition) {
  partition.source_ids = Array<std::int64_t>(partition.sources.items.size());
  std::int64_t* next = partition.source_ids.data();
  for (int owner = 0; owner < static_cast<int>(partition.sources.groups()); ++owner) {
    const LoadNote note = decode_note(reloading.kept(owner));
    for (const std::uint32_t index : partition.sources[owner]) {
      *next++ = note.partition.ids[index - partition.cuts[owner]];
    }
  }
}

}  // namespace

Partition reload_partition(Reloading& reloading, int worker, const GraphOptions& options) {
  GraphInput input(options);
  LoadNote note = decode_note(reloading.kept(worker));
  Partition& partition = note.partition;
  follow_counts(partition.counts, input.needs);
  if (options.wants_offsets) input.needs.repeats = GraphNeeds::kKeepRepeats;
  if (note.rules.ids.text && worker != 0) {
    partition.id_texts = std::move(decode_note(reloading.kept(0)).partition.id_texts);
  }
  IndexFinder finder(reloading, partition);
  PartitionBuilder builder(note.room, input.needs, partition, worker, sizeof(double));
  const GraphReader& reader = input.files.edges();
  const auto add = reader.weighted() ? add_edges_into<WeightedEdge> : add_edges_into<Edge>;
  const auto take = [&](const EdgeBatch& batch) {
    std::vector<Edge> listed = finder.convert(batch);
    builder.for_each_side([&](EdgeBuilder& side, bool reversed) {
      if (reversed) {
        for (Edge& edge : listed) std::swap(edge.source, edge.target);
      }
      add(listed, EdgeWeights(batch.weights.data()), input.needs, &partition.cuts[worker], side);
    });
  };
  check_findings(reader, note.rules, read_in_pieces(reader, reader.body(), note.rules, take));
  builder.finish();
  if (input.needs.out_edges) find_source_ids(reloading, partition);
  return std::move(partition);
}

}  // namespace understudy::engine
