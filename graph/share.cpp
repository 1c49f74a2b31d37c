#include "graph/share.hpp"

#include <algorithm>
#include <atomic>
#include <limits>

#include "graph/partition_builder.hpp"
#include "understudy/detail/parallel.hpp"

namespace understudy::engine {
namespace {

constexpr std::uint64_t kNoLine = std::numeric_limits<std::uint64_t>::max();
constexpr std::size_t kChunkEdges = std::size_t{1} << 16;

struct Outcome {
  std::uint64_t bad_edge_line = kNoLine;
  std::uint64_t bad_vertex_line = kNoLine;
  std::uint64_t edges = 0;
};

// Looks before it stores, so that threads do not fight over the lines of popular ids.
void mark(std::uint8_t& seen) {
  const std::atomic_ref flag(seen);
  if (flag.load(std::memory_order_relaxed) == 0) flag.store(1, std::memory_order_relaxed);
}

}  // namespace

// A table of four bytes a key may take about as much memory as this worker's share of the text.
Share::Share(const Team& team, const GraphInput& input)
    : input_(input), keys_(input.edges.body().size() / team.workers / 4) {
  Outcome own{.bad_edge_line = read(team, input.edges, edges_), .edges = edges_.size()};
  if (input.vertices) own.bad_vertex_line = read(team, *input.vertices, vertices_);

  Outcome first;
  for (const Outcome& outcome : gather_each(team, own)) {
    first.bad_edge_line = std::min(first.bad_edge_line, outcome.bad_edge_line);
    first.bad_vertex_line = std::min(first.bad_vertex_line, outcome.bad_vertex_line);
    most_edges_ = std::max(most_edges_, outcome.edges);
  }
  if (first.bad_edge_line != kNoLine) input.edges.refuse(first.bad_edge_line);
  if (input.vertices && first.bad_vertex_line != kNoLine) {
    input.vertices->refuse(first.bad_vertex_line);
  }
}

std::uint64_t Share::read(const Team& team, const EdgeList& list, Array<Edge>& edges) {
  const std::string_view lines = share_of_lines(list.body(), team.worker, team.workers);
  edges = Array<Edge>(EdgeList::most_edges(lines.size()));
  if (list.weighted()) weights_ = Array<double>(edges.size());
  std::atomic<std::size_t> used = 0;
  const auto bad_line = read_in_pieces(list, lines, [&](auto piece, auto weights) {
    const std::size_t first = used.fetch_add(piece.size());
    keys_.convert(piece, edges.data() + first);
    if (list.weighted()) std::ranges::copy(weights, weights_.data() + first);
  });
  edges.shrink(used);
  if (list.weighted()) weights_.shrink(used);
  return bad_line.value_or(kNoLine);
}

Array<CountedId> Share::count_ids() {
  Array<std::uint8_t> seen(keys_.table_size());
  Tally in_edges(keys_.table_size());
  std::atomic<std::uint64_t> all_loops = 0;
  for (const Edge vertex : vertices_) seen[vertex.source] = 1;
  detail::parallel_chunks(edges_.size(), kChunkEdges, [&](std::size_t begin, std::size_t end) {
    in_edges.count([&, flags = seen.data(), both_ways = input_.needs.undirected](auto add) {
      std::uint64_t loops = 0;
      for (const auto [source, target] : std::span(&edges_[begin], end - begin)) {
        const bool loop = source == target;
        loops += loop ? 1 : 0;
        if (!loop || input_.needs.self_loops) add(target);
        !loop&& both_ways ? add(source) : mark(flags[source]);
      }
      all_loops += loops;
    });
  });
  self_loops_ = all_loops;

  seen_ = keys_.sorted([&](std::uint32_t key) { return (seen[key] | in_edges[key]) != 0; });
  Array<CountedId> counted(seen_.size());
  const bool in = stores_in_edges(input_.needs);
  const bool out = stores_out_edges(input_.needs);
  Tally out_edges(out ? keys_.table_size() : 0);
  if (out) count_out_edges(out_edges);
  for (std::size_t i = 0; i < seen_.size(); ++i) {
    const auto [id, key] = seen_[i];
    counted[i] = {id, in ? as_degree(in_edges[key]) : 0, out ? as_degree(out_edges[key]) : 0};
  }
  return counted;
}

void Share::count_out_edges(Tally& out_edges) const {
  detail::parallel_chunks(edges_.size(), kChunkEdges, [&](std::size_t begin, std::size_t end) {
    out_edges.count([&, self_loops = input_.needs.self_loops](auto add) {
      for (const auto [source, target] : std::span(&edges_[begin], end - begin)) {
        if (source != target || self_loops) add(source);
      }
    });
  });
}

Array<std::uint32_t> Share::index_by_key(std::span<const std::uint32_t> indices) const {
  Array<std::uint32_t> table(keys_.table_size());
  for (std::size_t i = 0; i < seen_.size(); ++i) table[seen_[i].key] = indices[i];
  return table;
}

}  // namespace understudy::engine
