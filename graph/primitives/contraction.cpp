#include "understudy/contraction.hpp"

#include <fmt/core.h>

#include <functional>
#include <numeric>

#include "graph/primitives/index_set.hpp"
#include "graph/primitives/merged_rows.hpp"

namespace understudy {
namespace {

template <class T>
void replace(Array<T>& state, Array<T> values = {}) {
  state = std::move(values);
}

}  // namespace

std::uint32_t renumber(Step& step, std::span<std::uint32_t> labels, std::size_t bound) {
  engine::IndexSet used(bound);
  for (const std::uint32_t label : labels) {
    if (label >= bound) throw FatalError(fmt::format("the label {} is not below {}", label, bound));
    used.insert(label);
  }
  step.all_reduce(used.words(), std::bit_or());
  return used.replace_by_ranks(labels);
}

ContractedGraph::ContractedGraph(Job* job, const std::string& name)
    : Member(job, name),
      undirected_(job, "<" + name + " undirected>"),
      cuts_(job, "<" + name + " cuts>"),
      offsets_(job, "<" + name + " offsets>"),
      ends_(job, "<" + name + " ends>"),
      weights_(job, "<" + name + " weights>"),
      indices_(job, "<" + name + " indices>"),
      slot_starts_(job, "<" + name + " slot starts>"),
      export_starts_(job, "<" + name + " export starts>"),
      exports_(job, "<" + name + " exports>") {}

std::vector<std::uint32_t> ContractedGraph::contract(Step& step, const LocalGraph& graph,
                                                     std::span<const std::uint32_t> labels) {
  std::vector<std::uint32_t> groups(labels.begin(), labels.end());
  const std::span<std::uint32_t> own = graph.own_part(groups);
  const std::uint32_t count = renumber(step, own, graph.total_vertices());
  graph.update_ghosts(step, groups);
  engine::MergedRows rows = engine::merge_rows(step, graph, groups, count);

  *undirected_ = graph.is_undirected();
  replace(cuts_, std::move(rows.cuts));
  replace(offsets_, std::move(rows.offsets));
  replace(ends_, std::move(rows.ends));
  replace(weights_, std::move(rows.weights));
  link_ghosts(step);
  return {own.begin(), own.end()};
}

// Turns the ends of the edges from indices into slots, and tells the owners of the ghosts.
void ContractedGraph::link_ghosts(Step& step) {
  const int self = job().worker();
  const int workers = job().workers();
  engine::IndexSet known(cuts_[workers]);
  for (std::uint32_t index = cuts_[self], end = cuts_[self + 1]; index < end; ++index) {
    known.insert(index);
  }
  for (const std::uint32_t index : ends_) known.insert(index);
  const std::vector<std::uint32_t> indices = known.members();
  if (indices.size() != cuts_[workers]) known.replace_by_ranks(ends_);
  replace(indices_, Array<std::uint32_t>(indices));

  replace(slot_starts_, Array<std::uint64_t>(workers + 1));
  std::vector<std::vector<Vertex>> ghosts(workers);
  for (int peer = 0; peer < workers; ++peer) {
    const auto first = indices.begin() + slot_starts_[peer];
    const auto end = std::lower_bound(first, indices.end(), cuts_[peer + 1]);
    slot_starts_[peer + 1] = end - indices.begin();
    if (peer == self) continue;
    ghosts[peer].assign(first, end);
    for (Vertex& vertex : ghosts[peer]) vertex -= cuts_[peer];
  }

  replace(export_starts_, Array<std::uint64_t>(workers + 1));
  std::vector<Vertex> exports;
  step.all_to_all(ghosts, [&](int sender, std::span<const Vertex> run) {
    exports.insert(exports.end(), run.begin(), run.end());
    export_starts_[sender + 1] += run.size();
  });
  std::partial_sum(export_starts_.begin(), export_starts_.end(), export_starts_.begin());
  replace(exports_, Array<Vertex>(exports));
  ghost_lists_ = {};
}

LocalGraph ContractedGraph::graph() const {
  if (empty()) throw FatalError("'" + name() + "' holds no graph until it has contracted one");
  LocalGraph graph;
  graph.out_ = {offsets_.data(), ends_.data(), detail::EdgeWeights(weights_.data())};
  if (*undirected_) graph.in_ = graph.out_;
  graph.indices_ = indices_.data();
  graph.slots_ = static_cast<Slot>(indices_.size());
  graph.is_contracted_ = true;
  graph.worker_ = job().worker();
  graph.cuts_ = cuts_;
  graph.slot_starts_ = slot_starts_;
  graph.export_starts_ = export_starts_;
  graph.exports_ = exports_;
  graph.ghost_lists_ = &ghost_lists_;
  graph.own_ = graph.slots_of(job().worker());
  return graph;
}

void ContractedGraph::clear() {
  for (auto* state : {&cuts_, &ends_, &indices_, &exports_}) replace(*state);
  for (auto* state : {&offsets_, &slot_starts_, &export_starts_}) replace(*state);
  replace(weights_);
  ghost_lists_ = {};
}

}  // namespace understudy
