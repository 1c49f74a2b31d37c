#include "graph/load.hpp"

#include <fmt/core.h>

#include <string>
#include <utility>

#include "graph/in_edges.hpp"
#include "graph/load_note.hpp"
#include "graph/numbering.hpp"
#include "graph/routing.hpp"
#include "graph/share.hpp"
#include "understudy/errors.hpp"

namespace understudy::engine {
namespace {

// Sets the ids, and returns the room that each vertex's in-edges need.
Array<std::uint64_t> take_vertices(std::span<const CountedId> own, Partition& partition) {
  partition.ids = Array<std::int64_t>(own.size());
  Array<std::uint64_t> room(own.size() + 1);
  for (std::size_t vertex = 0; vertex < own.size(); ++vertex) {
    partition.ids[vertex] = own[vertex].id;
    room[vertex + 1] = room[vertex] + own[vertex].in_edges;
  }
  return room;
}

// Tells each worker which of its vertices are sources here and how often, and learns the same from
// them: what to export, and the out-degrees.
void trade_sources(const Team& team, Partition& partition) {
  const Grouped<std::uint32_t>& sources = partition.sources;
  const auto wanted = trade<std::uint32_t>(team, sources.offsets, sources.items);
  const auto uses = trade<std::uint32_t>(team, sources.offsets, partition.source_uses);

  partition.out_degrees = Array<std::uint32_t>(partition.ids.size());
  Grouped<std::uint32_t>& exports = partition.exports;
  exports.offsets = Array<std::uint64_t>(team.workers + 1);
  exports.items = Array<std::uint32_t>(wanted.items.size() - partition.ids.size());
  std::size_t count = 0;
  for (int peer = 0; peer < team.workers; ++peer) {
    for (std::size_t i = wanted.offsets[peer]; i < wanted.offsets[peer + 1]; ++i) {
      const std::uint32_t vertex = wanted.items[i] - partition.cuts[team.worker];
      std::uint32_t& degree = partition.out_degrees[vertex];
      degree = as_degree(std::uint64_t{degree} + uses.items[i]);
      if (peer != team.worker) exports.items[count++] = vertex;
    }
    exports.offsets[peer + 1] = count;
  }
}

GraphCounts count_graph(const Team& team, const GraphInput& input, const GraphCounts& own) {
  GraphCounts all;
  for (const GraphCounts& part : gather_each(team, own)) {
    all.vertices += part.vertices;
    all.edges += part.edges;
    all.repeated_edges += part.repeated_edges;
    all.self_loops += part.self_loops;
  }
  if (input.undirected) all.repeated_edges /= 2;
  if (!input.multigraph) all.edges -= all.repeated_edges + all.self_loops;
  return all;
}

std::string counted(std::uint64_t count, const std::string& one, const std::string& many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

std::string describe(const GraphOptions& options, const GraphInput& input,
                     const GraphCounts& counts) {
  const std::string kind = input.undirected ? "undirected" : "directed";
  std::string line = fmt::format("read {}: {} and {}", options.path,
                                 counted(counts.vertices, "vertex", "vertices"),
                                 counted(counts.edges, kind + " edge", kind + " edges"));
  if (counts.repeated_edges + counts.self_loops == 0) return line;
  return line + fmt::format("; {} {} and {}", input.multigraph ? "kept" : "dropped",
                            counted(counts.repeated_edges, "repeated edge", "repeated edges"),
                            counted(counts.self_loops, "self-loop", "self-loops"));
}

}  // namespace

Partition load_partition(const Team& team, const GraphOptions& options) {
  const GraphInput input(options);
  Share share(team, input);
  Numbering numbering = number_vertices(team, share.count_ids());
  if (numbering.cuts[team.workers] == 0) {
    throw InputError(options.path + ": the graph is empty: no line holds an edge");
  }

  Partition partition{.cuts = std::move(numbering.cuts)};
  const Array<std::uint64_t> room = take_vertices(std::exchange(numbering.own, {}), partition);
  InEdgeBuilder builder(room, partition, team.worker);
  GraphCounts own{.vertices = partition.ids.size(), .self_loops = share.self_loops()};
  Array<Edge> edges = share.take_edges();
  own.edges = edges.size();
  route_edges(team, std::move(edges), share.most_edges(),
              {.index_of_key = share.index_by_key(numbering.indices),
               .cuts = partition.cuts,
               .both_ways = input.undirected,
               .self_loops = input.multigraph},
              builder);
  own.repeated_edges = builder.finish(input.multigraph);

  trade_sources(team, partition);
  partition.counts = count_graph(team, input, own);
  team.loading.keep(encode_note(partition, room));
  if (team.worker == 0) team.loading.note(describe(options, input, partition.counts));
  return partition;
}

}  // namespace understudy::engine
