#include "graph/load/load.hpp"

#include <fmt/core.h>

#include <string>
#include <utility>

#include "base/words.hpp"
#include "formats/text/text_lines.hpp"
#include "graph/load/input_share.hpp"
#include "graph/load/load_note.hpp"
#include "graph/load/memory_estimate.hpp"
#include "graph/load/numbering.hpp"
#include "graph/load/routing.hpp"

namespace understudy::engine {
namespace {

Array<std::uint64_t> room_for(std::span<const CountedId> own, std::uint32_t CountedId::*edges) {
  Array<std::uint64_t> room(own.size() + 1);
  for (std::size_t vertex = 0; vertex < own.size(); ++vertex) {
    room[vertex + 1] = room[vertex] + own[vertex].*edges;
  }
  return room;
}

// Sets the ids, and returns the room that each vertex's edges need.
RowCapacity take_vertices(std::span<const CountedId> own, const GraphNeeds& needs,
                          Partition& partition) {
  partition.ids = Array<std::int64_t>(own.size());
  std::ranges::transform(own, partition.ids.begin(), &CountedId::id);
  RowCapacity room;
  if (stores_in_edges(needs)) room.in = room_for(own, &CountedId::in_edges);
  if (stores_out_edges(needs)) room.out = room_for(own, &CountedId::out_edges);
  return room;
}

void gather_first_ids(const LoadGroup& group, Partition& partition) {
  std::vector<std::int64_t> ids =
      gather_each(group, partition.ids.size() != 0 ? partition.ids[0] : 0);
  const auto is_empty = [&](std::size_t worker) {
    return partition.cuts[worker] == partition.cuts[worker + 1];
  };
  while (is_empty(ids.size() - 1)) ids.pop_back();
  for (std::size_t worker = ids.size(); worker-- > 0;) {
    if (is_empty(worker)) ids[worker] = ids[worker + 1];
  }
  partition.first_ids = Array<std::int64_t>(std::span<const std::int64_t>(ids));
}

// Tells each worker which of its vertices are sources here and how often, and learns the same from
// them: what to export, and the out-degrees.
void exchange_sources(const LoadGroup& group, const GraphNeeds& needs, Partition& partition) {
  const Grouped<std::uint32_t>& sources = partition.sources;
  const auto wanted = all_to_all<std::uint32_t>(group, sources.offsets, sources.items);
  const auto uses = all_to_all<std::uint32_t>(group, sources.offsets, partition.source_uses);

  partition.out_degrees = Array<std::uint32_t>(partition.ids.size());
  Grouped<std::uint32_t>& exports = partition.exports;
  exports.offsets = Array<std::uint64_t>(group.workers + 1);
  exports.items = Array<std::uint32_t>(wanted.items.size() - partition.ids.size());
  std::size_t count = 0;
  for (int peer = 0; peer < group.workers; ++peer) {
    for (std::size_t i = wanted.offsets[peer]; i < wanted.offsets[peer + 1]; ++i) {
      const std::uint32_t vertex = wanted.items[i] - partition.cuts[group.worker];
      std::uint32_t& degree = partition.out_degrees[vertex];
      degree = as_degree(std::uint64_t{degree} + uses.items[i]);
      if (peer != group.worker) exports.items[count++] = vertex;
    }
    exports.offsets[peer + 1] = count;
  }
  if (!needs.out_edges) return;

  Array<std::int64_t> ids(wanted.items.size());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    ids[i] = partition.ids[wanted.items[i] - partition.cuts[group.worker]];
  }
  partition.source_ids = all_to_all<std::int64_t>(group, wanted.offsets, ids).items;
  for (std::size_t vertex = 0; !stores_in_edges(needs) && vertex < partition.ids.size(); ++vertex) {
    partition.out_degrees[vertex] = as_degree(partition.out_edges[vertex].size());
  }
}

// How many ends of edges the stored rows hold, so that an undirected self-loop counts twice.
std::uint64_t count_rows(const Partition& partition, const GraphNeeds& needs, int worker) {
  const auto& rows = stores_in_edges(needs) ? partition.in_edges : partition.out_edges;
  std::uint64_t count = rows.items.size();
  for (std::size_t row = 0; needs.undirected && needs.self_loops && row < rows.groups(); ++row) {
    count += std::ranges::count(rows[row], partition.sources.offsets[worker] + row);
  }
  return count;
}

GraphCounts count_graph(const LoadGroup& group, const GraphNeeds& needs, const GraphCounts& own) {
  const bool multigraph = needs.self_loops || needs.repeats == GraphNeeds::kKeepRepeats;
  GraphCounts all{.undirected = needs.undirected ? 1U : 0U,
                  .weighted = needs.weights ? 1U : 0U,
                  .multigraph = multigraph ? 1U : 0U};
  for (const GraphCounts& part : gather_each(group, own)) {
    all.vertices += part.vertices;
    all.edges += part.edges;
    all.repeated_edges += part.repeated_edges;
    all.self_loops += part.self_loops;
  }
  all.edges /= 1 + all.undirected;
  all.repeated_edges /= 1 + all.undirected;
  return all;
}

std::string describe(const GraphInput& input, const GraphCounts& counts) {
  const std::string kind = input.needs.undirected ? "undirected" : "directed";
  std::string line = count_text(counts.vertices, "vertex", "vertices") + " and " +
                     count_text(counts.edges, kind + " edge", kind + " edges");
  if (counts.repeated_edges + counts.self_loops == 0) return line;
  const GraphNeeds& needs = input.needs;
  std::string repeats = needs.repeats == GraphNeeds::kKeepRepeats ? "kept " : "dropped ";
  if (needs.weights && needs.repeats == GraphNeeds::kSumOfWeights) repeats = "added up ";
  const std::string loops = needs.self_loops ? "kept " : "dropped ";
  return line + fmt::format("; {}{} and {}{}", repeats,
                            count_text(counts.repeated_edges, "repeated edge", "repeated edges"),
                            loops == repeats ? "" : loops,
                            count_text(counts.self_loops, "self-loop", "self-loops"));
}

}  // namespace

Partition load_partition(const LoadGroup& group, const GraphOptions& options) {
  const GraphInput input(options);
  require_memory_for(input, group.workers);
  Share share(group, input);
  Numbering numbering = number_vertices(group, share.count_ids());
  const Content& content = input.files.edges().content();
  if (numbering.cuts[group.workers] == 0) content.refuse(kEmptyGraph);

  Partition partition{.cuts = std::move(numbering.cuts)};
  const GraphNeeds& needs = input.needs;
  const RowCapacity room = take_vertices(std::exchange(numbering.own, {}), needs, partition);
  gather_first_ids(group, partition);
  PartitionBuilder builder(room, needs, partition, group.worker, share.weight_width());
  route_edges(group, share.take_edges(), share.take_weights(), share.most_edges(),
              {.index_of_key = share.index_by_key(numbering.indices),
               .cuts = partition.cuts,
               .both_ways = needs.undirected,
               .self_loops = needs.self_loops,
               .weighted = needs.weights},
              builder);
  GraphCounts own{.vertices = partition.ids.size(), .self_loops = share.self_loops()};
  own.repeated_edges = builder.finish();
  own.edges = count_rows(partition, needs, group.worker);

  exchange_sources(group, needs, partition);
  partition.counts = count_graph(group, needs, own);
  if (options.wants_offsets) return partition;
  if (group.worker == 0) partition.id_texts = share.take_id_texts();
  group.loading.keep(encode_note(partition, room, share.outcome().rules));
  if (group.worker != 0) partition.id_texts = share.take_id_texts();
  if (group.worker == 0) {
    group.loading.note(
        content.note(describe(input, partition.counts), input.files.describe(share.outcome())));
  }
  return partition;
}

}  // namespace understudy::engine
