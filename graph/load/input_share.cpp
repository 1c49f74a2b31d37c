#include "graph/load/input_share.hpp"

#include <algorithm>
#include <atomic>

#include "formats/text/text_lines.hpp"
#include "graph/load/partition_builder.hpp"
#include "graph/load/text_numbering.hpp"
#include "understudy/detail/parallel.hpp"

namespace understudy::engine {
namespace {

constexpr std::size_t kChunkEdges = std::size_t{1} << 16;

// Looks before it stores, so that threads do not fight over the cache lines of popular ids.
void mark(std::uint8_t& seen) {
  const std::atomic_ref flag(seen);
  if (flag.load(std::memory_order_relaxed) == 0) flag.store(1, std::memory_order_relaxed);
}

}  // namespace

Share::Share(const LoadGroup& group, const GraphInput& input) : input_(input) {
  outcome_ = input.files.settle([&](const GraphRules& rules) { return read_all(group, rules); });
  if (outcome_.findings.edges.bad != 0) list_bad(group);
  if (input.files.edges().declared_vertices() != 0) add_declared_vertices(group);
  if (!text_keys_) return;
  TextNumbering numbering = number_texts(group, *text_keys_);
  id_texts_ = std::move(numbering.texts);
  seen_ = std::move(numbering.seen);
}

GraphFindings Share::read_all(const LoadGroup& group, const GraphRules& rules) {
  const GraphReader& edges = input_.files.edges();
  text_keys_.reset();
  if (rules.ids.text) text_keys_.emplace();
  // A table of four bytes a key may take about as much memory as this worker's share of the file.
  keys_.emplace(std::max(edges.plain_bytes() / group.workers / 4, edges.declared_vertices() + 1));
  bad_.clear();

  struct Read {
    GraphFindings findings;
    std::uint64_t edges;
    std::uint64_t weight_width;
  };
  Read own{
      {read(group, edges, rules, edges_)}, edges_.size(), weights_.view(edges_.size()).width()};
  if (const GraphReader* vertices = input_.files.vertices()) {
    own.findings.vertices = read(group, *vertices, rules, vertices_);
  }
  GraphFindings all;
  most_edges_ = 0;
  weight_width_ = 1;
  for (const Read& other : gather_each(group, own)) {
    all.add(other.findings);
    most_edges_ = std::max(most_edges_, other.edges);
    weight_width_ = std::max(weight_width_, other.weight_width);
  }
  return all;
}

Findings Share::read(const LoadGroup& group, const GraphReader& reader, const GraphRules& rules,
                     Array<Edge>& edges) {
  const Piece share = share_of(reader, group.worker, group.workers, rules);
  edges = Array<Edge>(reader.most_edges(share));
  if (reader.weighted()) weights_ = PackedWeights(edges.size() * sizeof(double));
  std::atomic<std::size_t> used = 0;
  const auto take = [&](const EdgeBatch& batch) {
    const std::size_t first = used.fetch_add(batch.size);
    if (text_keys_) {
      text_keys_->convert(batch.texts, edges.data() + first);
    } else {
      keys_->convert({batch.edges.data(), batch.size}, edges.data() + first);
    }
    if (!reader.weighted()) return;
    std::ranges::copy(std::as_bytes(std::span(batch.weights.data(), batch.size)),
                      weights_.data() + first * sizeof(double));
  };
  const Findings findings = read_in_pieces(reader, share, rules, take, &bad_);
  edges.shrink(used);
  if (!reader.weighted()) return findings;
  weights_.shrink(used * sizeof(double));
  weights_.narrow(used);
  return findings;
}

void Share::add_declared_vertices(const LoadGroup& group) {
  const std::uint64_t all = input_.files.edges().declared_vertices();
  const std::size_t first = share_start(all, group.worker, group.workers);
  vertices_ = Array<Edge>(share_start(all, group.worker + 1, group.workers) - first);
  detail::parallel_chunks(vertices_.size(), kChunkEdges, [&](std::size_t begin, std::size_t end) {
    std::vector<IdEdge> loops;
    for (auto id = static_cast<std::int64_t>(first + begin + 1); loops.size() < end - begin; ++id) {
      loops.push_back({id, id});
    }
    keys_->convert(loops, &vertices_[begin]);
  });
}

void Share::list_bad(const LoadGroup& group) const {
  std::vector<std::uint64_t> all_to_first(group.workers + 1, bad_.size());
  all_to_first[0] = 0;
  list_bad_records(input_.files.edges(), outcome_.rules,
                   all_to_all<std::uint64_t>(group, all_to_first, bad_).items);
}

Array<CountedId> Share::count_ids() {
  Array<std::uint8_t> seen(key_count());
  KeyCounts in_edges(key_count());
  std::atomic<std::uint64_t> all_loops = 0;
  for (const Edge vertex : vertices_) seen[vertex.source] = 1;
  detail::parallel_chunks(edges_.size(), kChunkEdges, [&](std::size_t begin, std::size_t end) {
    in_edges.count([&, flags = seen.data(), both_ways = input_.needs.undirected](auto add) {
      std::uint64_t loops = 0;
      const std::span<const Edge> edges(&edges_[begin], end - begin);
      for (std::size_t i = 0; i < edges.size(); ++i) {
        const Edge later = edges[std::min(i + KeyCounts::kAhead / 2, edges.size() - 1)];
        in_edges.prefetch(later.target);
        both_ways ? in_edges.prefetch(later.source) : __builtin_prefetch(flags + later.source);
        const auto [source, target] = edges[i];
        const bool loop = source == target;
        loops += loop ? 1 : 0;
        if (!loop || input_.needs.self_loops) add(target);
        (!loop && both_ways) ? add(source) : mark(flags[source]);
      }
      all_loops += loops;
    });
  });
  self_loops_ = all_loops;

  if (!text_keys_)
    seen_ = keys_->sorted([&](std::uint32_t key) { return (seen[key] | in_edges[key]) != 0; });
  Array<CountedId> counted(seen_.size());
  const bool in = stores_in_edges(input_.needs);
  const bool out = stores_out_edges(input_.needs);
  KeyCounts out_edges(out ? key_count() : 0);
  if (out) count_out_edges(out_edges);
  for (std::size_t i = 0; i < seen_.size(); ++i) {
    const auto [id, key] = seen_[i];
    counted[i] = {id, in ? as_degree(in_edges[key]) : 0, out ? as_degree(out_edges[key]) : 0};
  }
  return counted;
}

void Share::count_out_edges(KeyCounts& out_edges) const {
  detail::parallel_chunks(edges_.size(), kChunkEdges, [&](std::size_t begin, std::size_t end) {
    out_edges.count([&, self_loops = input_.needs.self_loops](auto add) {
      for (const auto [source, target] : std::span(&edges_[begin], end - begin)) {
        if (source != target || self_loops) add(source);
      }
    });
  });
}

Array<std::uint32_t> Share::index_by_key(std::span<const std::uint32_t> indices) const {
  Array<std::uint32_t> table(key_count());
  for (std::size_t i = 0; i < seen_.size(); ++i) table[seen_[i].key] = indices[i];
  return table;
}

}  // namespace understudy::engine
