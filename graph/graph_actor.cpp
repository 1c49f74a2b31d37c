#include "understudy/graph_actor.hpp"

#include <algorithm>
#include <utility>

#include "graph/graph.hpp"
#include "graph/load/load.hpp"
#include "graph/primitives/primitive.hpp"
#include "understudy/detail/vertex_graph.hpp"

namespace understudy {

GraphActor::GraphActor() : graph_(std::make_unique<engine::Graph>(this)) {}
GraphActor::~GraphActor() = default;

void GraphActor::load(Loading& loading) {
  // Refuse a missing vertex parameter before spending time on a big graph.
  for (const auto* vertex : detail::JobAccess::all<VertexParameter>(*this)) vertex->check_given();
  graph_->build(needs(), [&](const engine::GraphOptions& options) {
    return engine::load_partition({loading, worker(), workers()}, options);
  });
  for (auto* view : detail::JobAccess::all<detail::VertexGraph>(*this)) view->gather_ids(loading);
  start();
}

bool GraphActor::reload(Reloading& reloading) {
  graph_->build(needs(), [&](const engine::GraphOptions& options) {
    return engine::reload_partition(reloading, worker(), options);
  });
  for (auto* view : detail::JobAccess::all<detail::VertexGraph>(*this)) view->gather_ids(reloading);
  start();
  return true;
}

void GraphActor::start() {
  for (auto* state : detail::JobAccess::all<detail::VertexStateBase>(*this)) state->allocate();
  for (auto* primitive : detail::JobAccess::all<engine::Primitive>(*this)) primitive->allocate();
  setup();
}

std::int64_t GraphActor::total_vertices() const {
  return static_cast<std::int64_t>(graph_->partition().counts.vertices);
}

Vertex GraphActor::own_vertices() const {
  return static_cast<Vertex>(graph_->partition().ids.size());
}

View<const std::int64_t> GraphActor::ids() const {
  return engine::for_kernels(graph_->partition().ids);
}

std::string GraphActor::id_text(std::int64_t id) const { return graph_->partition().id_text(id); }

std::optional<std::int64_t> GraphActor::find_id(std::string_view text) const {
  return graph_->find_id(text);
}

int GraphActor::worker_of_id(std::int64_t id) const { return graph_->partition().owner_of_id(id); }

std::optional<Vertex> GraphActor::find_vertex(std::int64_t id) const {
  return graph_->partition().find(id);
}

LocalGraph GraphActor::local_graph() const {
  const engine::Partition& partition = graph_->partition();
  if (!partition.has_out_edges()) {
    throw FatalError("the adjacency lists are there only if the job's needs() asks for out-edges");
  }
  LocalGraph graph;
  graph.out_ = partition.out_rows();
  graph.in_ = partition.in_rows();
  graph.indices_ = partition.sources.items.data();
  graph.ids_ = partition.source_ids.data();
  graph.slots_ = static_cast<Slot>(partition.sources.items.size());
  graph.worker_ = worker();
  graph.is_simple_ = partition.counts.multigraph == 0;
  graph.cuts_ = partition.cuts;
  graph.slot_starts_ = partition.sources.offsets;
  graph.export_starts_ = partition.exports.offsets;
  graph.exports_ = partition.exports.items;
  graph.ghost_lists_ = &graph_->ghost_lists();
  graph.own_ = graph.slots_of(worker());
  return graph;
}

Adjacency GraphActor::adjacency() const {
  using engine::for_kernels;
  const engine::Partition& partition = graph_->partition();
  Adjacency lists = local_graph();
  lists.out_ = engine::out_rows_for_kernels(partition);
  lists.in_ = engine::rows_for_kernels(partition.in_edges, partition.in_weights);
  lists.indices_ = for_kernels(partition.sources.items).data();
  lists.ids_ = for_kernels(partition.source_ids).data();
  return lists;
}

View<const std::uint32_t> GraphActor::out_degrees() const {
  return engine::for_kernels(graph_->partition().out_degrees);
}

OutEdges GraphActor::out_edges() const {
  const engine::Partition& partition = graph_->partition();
  if (!needs().out_edges)
    throw FatalError("out_edges() works only if the job's needs() asks for them");
  return {engine::out_rows_for_kernels(partition), engine::for_kernels(partition.source_ids).data(),
          ids(), partition.counts.undirected != 0};
}

OutWeights GraphActor::out_weights() const {
  const engine::Partition& partition = graph_->partition();
  if (!partition.has_weights()) return {nullptr, out_degrees().data()};
  if (!partition.has_out_edges()) {
    throw FatalError(
        "out_weights() works only if the job's needs() asks for out-edges with its weights");
  }
  return {engine::for_kernels(graph_->out_weight_sums()).data(), nullptr};
}

EdgeColumn::EdgeColumn(GraphActor* job, const std::string& name, std::string help)
    : Member(job, "<edge column " + name + ">"),
      column_(job, name, name, std::move(help)),
      in_(job, "<" + name + " of in-edges>"),
      out_(job, "<" + name + " of out-edges>") {}

namespace detail {

VertexStateBase::VertexStateBase(GraphActor* job, std::string name, std::size_t value_bytes)
    : StateBase(job, std::move(name)), graph_(engine::Graph::of(job)), value_bytes_(value_bytes) {}

void VertexStateBase::allocate() {
  bytes_ = understudy::Array<std::byte>(ids().size() * value_bytes_);
}

std::span<const std::int64_t> VertexStateBase::ids() const { return graph_->partition().ids; }

void VertexStateBase::restore(std::span<const std::byte> bytes) {
  bytes_ = understudy::Array<std::byte>(bytes.size());
  std::ranges::copy(bytes, bytes_.begin());
}

void VertexStateBase::before_prepare() {
  if (bytes_.size() != ids().size() * value_bytes_) {
    throw FatalError("the stored state '" + name() + "' does not fit the type that is declared");
  }
  bytes_.read();  // Copies it to a GPU now, so that the time counts as loading.
}

}  // namespace detail
}  // namespace understudy
