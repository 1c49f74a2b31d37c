#include "understudy/detail/vertex_graph.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/text/text_lines.hpp"
#include "graph/graph.hpp"
#include "graph/load/collectives.hpp"
#include "graph/load/load_note.hpp"

namespace understudy::detail {
namespace {

Groups groups(const engine::Grouped<std::uint32_t>& grouped) {
  return {grouped.offsets, grouped.items};
}

}  // namespace

void sort_vertices(std::span<Vertex> vertices) { std::ranges::sort(vertices); }

VertexGraph::VertexGraph(GraphActor* job)
    : StateBase(job, "<all ids>"), graph_(engine::Graph::of(job)) {}

void VertexGraph::gather_ids(Loading& loading) {
  const engine::LoadGroup group{loading, job().worker(), job().workers()};
  ids = engine::gather_long<std::int64_t>(group, graph_->partition().ids).items;
}

void VertexGraph::gather_ids(Reloading& reloading) {
  const engine::Partition& partition = graph_->partition();
  ids = Array<std::int64_t>(partition.counts.vertices);
  for (int worker = 0; worker < job().workers(); ++worker) {
    const engine::LoadNote note = engine::decode_note(reloading.kept(worker));
    std::ranges::copy(note.partition.ids, ids.begin() + partition.cuts[worker]);
  }
}

std::uint32_t VertexGraph::index_of(std::int64_t id, Vertex by, const char* deed) const {
  // Ids without gaps, the usual case, need no search.
  const std::uint64_t guess = static_cast<std::uint64_t>(id) - static_cast<std::uint64_t>(ids[0]);
  if (guess < ids.size() && ids[guess] == id) return static_cast<std::uint32_t>(guess);
  const std::int64_t* place = std::ranges::lower_bound(ids, id);
  if (place == ids.end() || *place != id) {
    const engine::Partition& partition = graph_->partition();
    throw FatalError(fmt::format(
        "vertex {} {} vertex {}, which is not in the graph{}",
        engine::excerpt(partition.id_text(id_of(by))), deed, id,
        partition.texts().empty() ? "" : ": its ids are text, which a VertexParameter can name"));
  }
  return static_cast<std::uint32_t>(place - ids.begin());
}

std::span<const std::uint32_t> VertexGraph::slots() const { return graph_->pull_layout().slots(); }
std::size_t VertexGraph::slot_count() const { return graph_->pull_layout().slot_count(); }

template <class T>
void VertexGraph::sum_over_in_edges(std::span<const T> values, std::span<T> sums) const {
  graph_->pull_layout().sum(values, sums);
}

template void VertexGraph::sum_over_in_edges(std::span<const double>, std::span<double>) const;
template void VertexGraph::sum_over_in_edges(std::span<const float>, std::span<float>) const;
template void VertexGraph::sum_over_in_edges(std::span<const std::int64_t>,
                                             std::span<std::int64_t>) const;

std::span<const std::byte> VertexGraph::save() const {
  return std::as_bytes(std::span<const std::int64_t>(ids));
}

void VertexGraph::restore(std::span<const std::byte> bytes) {
  ids = Array<std::int64_t>(bytes.size() / sizeof(std::int64_t));
  const std::span<std::byte> target = std::as_writable_bytes(std::span<std::int64_t>(ids));
  std::ranges::copy(bytes.first(target.size()), target.begin());
}

void VertexGraph::before_prepare() {
  const engine::Partition& partition = graph_->partition();
  if (ids.size() != partition.counts.vertices) {
    throw FatalError("the stored state '" + name() + "' has the wrong size");
  }
  cuts = partition.cuts;
  first = cuts[job().worker()];
  vertices = static_cast<Vertex>(partition.ids.size());
  out_edges = groups(partition.outgoing());
  weights = partition.out_rows().weights;
  in_edges = groups(partition.in_edges);
  sources = groups(partition.sources);
  exports = groups(partition.exports);
  source_uses = partition.source_uses;
}

}  // namespace understudy::detail
