#include "graph/load/routing.hpp"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "understudy/detail/parallel.hpp"

namespace understudy::engine {
namespace {

// Even if a slice's edges all go to one worker, both ways, they fit one batch.
template <class AnyEdge>
constexpr std::size_t kSliceEdges = Loading::kMaxBatchBytes / sizeof(AnyEdge) / 2;
constexpr std::size_t kSlicesPerRound = 8;

// Finds the owner of an index from a table of coarse ranges, few of which hold a cut.
class Owners {
 public:
  explicit Owners(std::span<const std::uint32_t> cuts)
      : cuts_(cuts), shift_(std::bit_width(cuts.back() / kRanges)) {
    for (std::uint64_t index = 0; index < cuts.back(); index += std::uint64_t{1} << shift_) {
      table_.push_back(
          static_cast<std::uint32_t>(std::ranges::upper_bound(cuts, index) - cuts.begin() - 1));
    }
  }

  std::uint32_t operator()(std::uint32_t index) const {
    std::uint32_t owner = table_[index >> shift_];
    while (index >= cuts_[owner + 1]) ++owner;
    return owner;
  }

 private:
  static constexpr std::uint32_t kRanges = 2048;

  std::span<const std::uint32_t> cuts_;
  std::size_t shift_;
  std::vector<std::uint32_t> table_;
};

template <class AnyEdge>
class RoutedSlice {
 public:
  RoutedSlice(std::span<Edge> edges, EdgeWeights weights, int workers)
      : edges_(edges), weights_(weights), counts_(workers), next_(workers) {}

  /// Counts the edges for each worker. The first time, it turns their keys into indices.
  void count(const Routes& routes, const Owners& owners, bool reversed) {
    if (!std::exchange(indexed_, true)) {
      for (Edge& edge : edges_) {
        edge = {routes.index_of_key[edge.source], routes.index_of_key[edge.target]};
      }
    }
    if (reversed) {
      for (Edge& edge : edges_) std::swap(edge.source, edge.target);
    }
    std::ranges::fill(counts_, 0);
    for_each_directed(routes, [&](Edge edge, std::size_t) { ++counts_[owners(edge.target)]; });
  }

  void draft(Loading& loading) {
    for (int to = 0; to < std::ssize(counts_); ++to) {
      if (counts_[to] == 0) continue;
      next_[to] =
          reinterpret_cast<AnyEdge*>(loading.send(to, counts_[to] * sizeof(AnyEdge)).data());
    }
  }

  void fill(const Routes& routes, const Owners& owners) {
    for_each_directed(routes, [&](Edge edge, std::size_t place) {
      *next_[owners(edge.target)]++ = with_weight<AnyEdge>(edge, weights_, place);
    });
  }

 private:
  template <class Visit>
  void for_each_directed(const Routes routes, const Visit& visit) const {
    const std::span<const Edge> edges = edges_;
    for (std::size_t place = 0; place < edges.size(); ++place) {
      const Edge edge = edges[place];
      const bool loop = edge.source == edge.target;
      if (!loop || routes.self_loops) visit(edge, place);
      if (!loop && routes.both_ways) visit(Edge{edge.target, edge.source}, place);
    }
  }

  std::span<Edge> edges_;
  EdgeWeights weights_;
  bool indexed_ = false;
  std::vector<std::size_t> counts_;
  std::vector<AnyEdge*> next_;
};

template <class AnyEdge>
void route(const LoadGroup& group, Array<Edge>& edges, PackedWeights& weights,
           std::size_t most_edges, const Routes& routes, PartitionBuilder& builder) {
  constexpr std::size_t kSlice = kSliceEdges<AnyEdge>;
  const Owners owners(routes.cuts);
  const EdgeWeights listed = weights.view(edges.size());
  for (std::size_t done = 0; done < most_edges; done += kSlice * kSlicesPerRound) {
    const std::size_t left = edges.size() - std::min(kSlice * kSlicesPerRound, edges.size());
    std::vector<RoutedSlice<AnyEdge>> slices;
    for (std::size_t first = left; first < edges.size(); first += kSlice) {
      slices.emplace_back(std::span(&edges[first], std::min(kSlice, edges.size() - first)),
                          listed.from(first), group.workers);
    }
    builder.for_each_side([&](EdgeBuilder& side, bool reversed) {
      detail::parallel_for(slices.size(),
                           [&](std::size_t i) { slices[i].count(routes, owners, reversed); });
      for (auto& slice : slices) slice.draft(group.loading);
      detail::parallel_for(slices.size(), [&](std::size_t i) { slices[i].fill(routes, owners); });
      if (builder.is_last(side)) edges.shrink(left);
      if (builder.is_last(side) && routes.weighted) weights.shrink(left * listed.width());
      const std::span<const ReceivedBatch> batches = group.loading.exchange();
      detail::parallel_for(batches.size(),
                           [&](std::size_t i) { side.add(items_of<AnyEdge>(batches[i])); });
    });
  }
}

}  // namespace

void route_edges(const LoadGroup& group, Array<Edge> edges, PackedWeights weights,
                 std::size_t most_edges, const Routes& routes, PartitionBuilder& builder) {
  const auto send = routes.weighted ? route<WeightedEdge> : route<Edge>;
  send(group, edges, weights, most_edges, routes, builder);
}

}  // namespace understudy::engine
