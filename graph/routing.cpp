#include "graph/routing.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "understudy/detail/parallel.hpp"

namespace understudy::engine {
namespace {

// Even if a slice's edges all go to one worker, both ways, they fit one batch.
constexpr std::size_t kSliceEdges = Loading::kMaxBatchBytes / sizeof(Edge) / 2;
constexpr std::size_t kSlicesPerRound = 8;
constexpr std::size_t kRoundEdges = kSliceEdges * kSlicesPerRound;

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

class Slice {
 public:
  Slice(std::span<Edge> edges, int workers) : edges_(edges), counts_(workers), next_(workers) {}

  /// Turns the keys into indices, and counts the edges for each worker.
  void count(const Routes& routes, const Owners& owners) {
    for (Edge& edge : edges_) {
      edge = {routes.index_of_key[edge.source], routes.index_of_key[edge.target]};
    }
    for_each_directed(routes, [&](Edge edge) { ++counts_[owners(edge.target)]; });
  }

  void draft(Loading& loading) {
    for (int to = 0; to < std::ssize(counts_); ++to) {
      if (counts_[to] == 0) continue;
      next_[to] = reinterpret_cast<Edge*>(loading.send(to, counts_[to] * sizeof(Edge)).data());
    }
  }

  void fill(const Routes& routes, const Owners& owners) {
    for_each_directed(routes, [&](Edge edge) { *next_[owners(edge.target)]++ = edge; });
  }

 private:
  template <class Visit>
  void for_each_directed(const Routes routes, const Visit& visit) const {
    for (const Edge edge : edges_) {
      const bool loop = edge.source == edge.target;
      if (!loop || routes.self_loops) visit(edge);
      if (!loop && routes.both_ways) visit(Edge{edge.target, edge.source});
    }
  }

  std::span<Edge> edges_;
  std::vector<std::size_t> counts_;
  std::vector<Edge*> next_;
};

void send_round(const Team& team, std::span<Edge> edges, const Routes& routes,
                const Owners& owners) {
  std::vector<Slice> slices;
  for (std::size_t done = 0; done < edges.size(); done += kSliceEdges) {
    slices.emplace_back(edges.subspan(done, std::min(kSliceEdges, edges.size() - done)),
                        team.workers);
  }
  detail::parallel_for(slices.size(), [&](std::size_t i) { slices[i].count(routes, owners); });
  for (Slice& slice : slices) slice.draft(team.loading);
  detail::parallel_for(slices.size(), [&](std::size_t i) { slices[i].fill(routes, owners); });
}

}  // namespace

void route_edges(const Team& team, Array<Edge> edges, std::size_t most_edges, const Routes& routes,
                 InEdgeBuilder& builder) {
  const Owners owners(routes.cuts);
  for (std::size_t done = 0; done < most_edges; done += kRoundEdges) {
    const std::size_t left = edges.size() - std::min(kRoundEdges, edges.size());
    send_round(team, std::span(edges).subspan(left), routes, owners);
    edges.shrink(left);
    const std::span<const ReceivedBatch> batches = team.loading.exchange();
    detail::parallel_for(batches.size(),
                         [&](std::size_t i) { builder.add(items_of<Edge>(batches[i])); });
  }
}

}  // namespace understudy::engine
