#include "benchmarks/suite/plain_jobs.hpp"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_reduce.h>

#include <cmath>
#include <functional>
#include <numeric>
#include <queue>
#include <stdexcept>

namespace understudy::benchmarks {
namespace {

using Values = std::vector<double>;
using Numbers = std::vector<std::uint32_t>;

Values pagerank(const PlainGraph& graph, int rounds) {
  constexpr double kDamping = 0.85;
  const auto n = static_cast<double>(graph.vertices());
  Values shares(graph.vertices());
  Values ranks(graph.vertices(), 1 / n);
  const tbb::blocked_range<std::size_t> all(0, graph.vertices(), 4096);
  const auto share_out = [&](const auto& part, double dangling) {
    for (std::size_t v = part.begin(); v < part.end(); ++v) {
      const auto degree = static_cast<double>(graph.neighbours(v).size());
      shares[v] = degree == 0 ? 0 : ranks[v] / degree;
      dangling += degree == 0 ? ranks[v] : 0;
    }
    return dangling;
  };
  for (int round = 0; round < rounds; ++round) {
    const double dangling = tbb::parallel_reduce(all, 0.0, share_out, std::plus{});
    const double base = (1 - kDamping + kDamping * dangling) / n;
    tbb::parallel_for(all, [&](const auto& part) {
      for (std::size_t v = part.begin(); v < part.end(); ++v) {
        double sum = 0;
        for (const std::uint32_t source : graph.neighbours(v)) sum += shares[source];
        ranks[v] = base + kDamping * sum;
      }
    });
  }
  return ranks;
}

// Gives `first` the value `value`, and each vertex without one its finder's plus `step`.
void search(const PlainGraph& graph, std::uint32_t first, double value, double step,
            Values& values) {
  values[first] = value;
  Numbers queue{first};
  for (std::size_t next = 0; next < queue.size(); ++next) {
    for (const std::uint32_t other : graph.neighbours(queue[next])) {
      if (values[other] != HUGE_VAL) continue;
      values[other] = values[queue[next]] + step;
      queue.push_back(other);
    }
  }
}

Values bfs(const PlainGraph& graph) {
  Values hops(graph.vertices(), HUGE_VAL);
  search(graph, graph.source(), 0, 1, hops);
  return hops;
}

Values wcc(const PlainGraph& graph) {
  Values labels(graph.vertices(), HUGE_VAL);
  for (std::uint32_t v = 0; v < graph.vertices(); ++v) {
    if (labels[v] == HUGE_VAL) search(graph, v, graph.ids[v], 0, labels);
  }
  return labels;
}

Values sssp(const PlainGraph& graph) {
  if (graph.weights.empty()) throw std::runtime_error("sssp needs a graph written with --weights");
  using Entry = std::pair<double, std::uint32_t>;
  Values distances(graph.vertices(), HUGE_VAL);
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  queue.emplace(distances[graph.source()] = 0, graph.source());
  while (!queue.empty()) {
    const auto [distance, v] = queue.top();
    queue.pop();
    if (distance > distances[v]) continue;
    for (std::uint64_t edge = graph.offsets[v]; edge < graph.offsets[v + 1]; ++edge) {
      const double offer = distance + graph.weights[edge];
      const std::uint32_t other = graph.ends[edge];
      if (offer < distances[other]) queue.emplace(distances[other] = offer, other);
    }
  }
  return distances;
}

Values cdlp(const PlainGraph& graph, int rounds) {
  Numbers labels(graph.vertices());
  std::iota(labels.begin(), labels.end(), 0);
  tbb::enumerable_thread_specific<Numbers> tallies{Numbers(graph.vertices())};
  for (int round = 0; round < rounds; ++round) {
    const Numbers old = labels;
    tbb::parallel_for(std::size_t{0}, graph.vertices(), [&](std::size_t v) {
      Numbers& votes = tallies.local();
      std::uint32_t best = old[v];
      for (const std::uint32_t other : graph.neighbours(v)) {
        const std::uint32_t label = old[other];
        if (++votes[label] > votes[best] || (votes[label] == votes[best] && label < best))
          best = label;
      }
      for (const std::uint32_t other : graph.neighbours(v)) votes[old[other]] = 0;
      labels[v] = best;
    });
  }
  Values values;
  for (const std::uint32_t label : labels) values.push_back(graph.ids[label]);
  return values;
}

Values lcc(const PlainGraph& graph) {
  const auto order = [&](std::size_t v) { return std::pair(graph.neighbours(v).size(), v); };
  std::vector<Numbers> higher(graph.vertices());
  tbb::parallel_for(std::size_t{0}, graph.vertices(), [&](std::size_t v) {
    for (const std::uint32_t other : graph.neighbours(v)) {
      if (order(other) > order(v)) higher[v].push_back(other);
    }
  });
  struct Tally {
    std::vector<std::uint8_t> marked;
    std::vector<std::uint64_t> triangles;
  };
  tbb::enumerable_thread_specific<Tally> tallies{Tally{
      std::vector<std::uint8_t>(graph.vertices()), std::vector<std::uint64_t>(graph.vertices())}};
  tbb::parallel_for(std::size_t{0}, graph.vertices(), [&](std::size_t v) {
    auto& [marked, triangles] = tallies.local();
    for (const std::uint32_t u : higher[v]) marked[u] = 1;
    for (const std::uint32_t u : higher[v]) {
      std::uint64_t found = 0;
      for (const std::uint32_t w : higher[u]) {
        found += marked[w];
        triangles[w] += marked[w];
      }
      triangles[u] += found;
      triangles[v] += found;
    }
    for (const std::uint32_t u : higher[v]) marked[u] = 0;
  });
  Values values(graph.vertices());
  for (std::size_t v = 0; v < values.size(); ++v) {
    for (const Tally& tally : tallies) values[v] += static_cast<double>(tally.triangles[v]);
    const auto k = static_cast<double>(graph.neighbours(v).size());
    values[v] = k < 2 ? 0 : 2 * values[v] / (k * (k - 1));
  }
  return values;
}

}  // namespace

Values run_plain_job(const std::string& job, const PlainGraph& graph, int rounds) {
  if (job == "pagerank") return pagerank(graph, rounds);
  if (job == "bfs") return bfs(graph);
  if (job == "sssp") return sssp(graph);
  if (job == "wcc") return wcc(graph);
  if (job == "cdlp") return cdlp(graph, rounds);
  if (job == "lcc") return lcc(graph);
  throw std::runtime_error("there is no graph job '" + job + "'");
}

}  // namespace understudy::benchmarks
