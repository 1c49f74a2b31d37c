#include "understudy/local_graph.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

namespace understudy {

void Adjacency::refuse_in_edges() {
  throw FatalError(
      "the graph has no in-edges: the job's needs() does not ask for them, or it is the "
      "contraction "
      "of a directed graph");
}

void Adjacency::refuse_ids() {
  throw FatalError("the ids of the slots are there only if the job's needs() asks for out-edges");
}

LocalGraph LocalGraph::with_weights(std::span<const double> weights) const {
  if (!is_undirected() || weights.size() != own_edges()) {
    throw FatalError("with_weights needs an undirected graph, and one weight for each own edge");
  }
  LocalGraph weighted = *this;
  weighted.out_.weights = weighted.in_.weights = detail::EdgeWeights(weights.data());
  return weighted;
}

const detail::GhostLists& LocalGraph::ghost_lists() const {
  auto& [has_any, offsets, ghosts] = *ghost_lists_;
  if (!offsets.empty()) return *ghost_lists_;
  // Each count lies two places on, so that filling the lists leaves the offsets where they belong.
  offsets.resize(own_.size() + 2);
  for (const Vertex vertex : exports_) ++offsets[std::size_t{vertex} + 2];
  has_any.resize(own_.size());
  for (const Vertex vertex : exports_) has_any[vertex] = true;
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  ghosts.resize(exports_.size());
  for (std::uint32_t peer = 0; peer + 1 < cuts_.size(); ++peer) {
    std::uint32_t place = 0;
    for (const Vertex vertex : ghosts_on(static_cast<int>(peer))) {
      ghosts[offsets[std::size_t{vertex} + 1]++] = {peer, place++};
    }
  }
  return *ghost_lists_;
}

void LocalGraph::require_one_for_each_slot(std::size_t values) const {
  if (values == slots_) return;
  throw FatalError(fmt::format("an array needs one value for each of the graph's {} slots, not {}",
                               slots_, values));
}

void LocalGraph::refuse_slot(Slot slot, const char* wanted) {
  throw FatalError(fmt::format("slot {} was given as {}, which it is not", slot, wanted));
}

void LocalGraph::refuse_index(std::uint32_t index) const {
  throw FatalError(
      fmt::format("there is no index {} in a graph of {} vertices", index, total_vertices()));
}

Array<double> whole_weights(Step& step, const LocalGraph& graph) {
  // Twice the sum is exact too, since a self-loop counts twice in a degree.
  constexpr int kSumBits = 51;
  Array<double> whole(graph.own_edges());
  const std::span<double> weights(whole);
  double most = 0;
  for (const Slot vertex : graph.own()) {
    const Edges out = graph.out(vertex);
    for (std::size_t e = 0; e < out.size(); ++e) {
      most = std::max(most, std::abs(weights[out.number(e)] = out.weight(e)));
    }
  }
  most = step.all_reduce(most, Step::kMax);
  const auto edges = static_cast<double>(step.all_reduce(weights.size()));
  if (most == 0) return whole;

  // The greatest weight gives a scale that is safe. Rounding up at that scale bounds the sum
  // closely, whatever the order of its terms, and that gives a finer one.
  int shift = kSumBits - (std::ilogb(most) + 1) - (std::ilogb(edges) + 1);
  double bound = 0;
  for (const double weight : weights) bound += std::ceil(std::ldexp(std::abs(weight), shift));
  shift += kSumBits - (std::ilogb(step.all_reduce(bound)) + 1);
  for (double& weight : weights) weight = std::nearbyint(std::ldexp(weight, shift));
  return whole;
}

}  // namespace understudy
