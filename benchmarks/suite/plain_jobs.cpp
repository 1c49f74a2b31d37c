#include "benchmarks/suite/plain_jobs.hpp"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_reduce.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <queue>
#include <stdexcept>

namespace understudy::benchmarks {
namespace {

using Values = std::vector<double>;
using Numbers = std::vector<std::uint32_t>;
using Directions = std::vector<const Adjacency*>;

Values pagerank(const PlainGraph& graph, int rounds) {
  constexpr double kDamping = 0.85;
  const auto n = static_cast<double>(graph.vertices());
  Values shares(graph.vertices());
  Values ranks(graph.vertices(), 1 / n);
  const tbb::blocked_range<std::size_t> all(0, graph.vertices(), 4096);
  const auto share_out = [&](const auto& part, double dangling) {
    for (std::size_t v = part.begin(); v < part.end(); ++v) {
      const auto degree = static_cast<double>(graph.out()[v].size());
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
        for (const std::uint32_t source : graph.in()[v]) sum += shares[source];
        ranks[v] = base + kDamping * sum;
      }
    });
  }
  return ranks;
}

// An undirected graph lists each edge at both ends, and so needs only one direction.
Directions both_ways(const PlainGraph& graph) {
  return graph.directed() ? Directions{&graph.out(), &graph.in()} : Directions{&graph.out()};
}

// Gives `first` the value `value`, and each vertex without one its finder's plus `step`.
void search(const Directions& ways, std::uint32_t first, double value, double step,
            Values& values) {
  values[first] = value;
  Numbers queue{first};
  for (std::size_t next = 0; next < queue.size(); ++next) {
    for (const Adjacency* way : ways) {
      for (const std::uint32_t other : (*way)[queue[next]]) {
        if (values[other] != HUGE_VAL) continue;
        values[other] = values[queue[next]] + step;
        queue.push_back(other);
      }
    }
  }
}

Values bfs(const PlainGraph& graph) {
  Values hops(graph.vertices(), HUGE_VAL);
  search({&graph.out()}, graph.source(), 0, 1, hops);
  return hops;
}

Values wcc(const PlainGraph& graph) {
  const Directions ways = both_ways(graph);
  Values labels(graph.vertices(), HUGE_VAL);
  for (std::uint32_t v = 0; v < graph.vertices(); ++v) {
    if (labels[v] == HUGE_VAL) search(ways, v, static_cast<double>(graph.id(v)), 0, labels);
  }
  return labels;
}

Values sssp(const PlainGraph& graph) {
  const Adjacency& out = graph.out();
  if (out.weights.empty()) throw std::runtime_error("sssp needs a graph with weights");
  using Entry = std::pair<double, std::uint32_t>;
  Values distances(graph.vertices(), HUGE_VAL);
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  queue.emplace(distances[graph.source()] = 0, graph.source());
  while (!queue.empty()) {
    const auto [distance, v] = queue.top();
    queue.pop();
    if (distance > distances[v]) continue;
    for (std::uint64_t edge = out.offsets[v]; edge < out.offsets[v + 1]; ++edge) {
      const double offer = distance + out.weights[edge];
      const std::uint32_t other = out.ends[edge];
      if (offer < distances[other]) queue.emplace(distances[other] = offer, other);
    }
  }
  return distances;
}

Values cdlp(const PlainGraph& graph, int rounds) {
  const Directions ways = both_ways(graph);
  Numbers labels(graph.vertices());
  std::iota(labels.begin(), labels.end(), 0);
  tbb::enumerable_thread_specific<Numbers> tallies{Numbers(graph.vertices())};
  for (int round = 0; round < rounds; ++round) {
    const Numbers old = labels;
    tbb::parallel_for(std::size_t{0}, graph.vertices(), [&](std::size_t v) {
      Numbers& votes = tallies.local();
      std::uint32_t best = old[v];
      for (const Adjacency* way : ways) {
        for (const std::uint32_t other : (*way)[v]) {
          const std::uint32_t label = old[other];
          if (++votes[label] > votes[best] || (votes[label] == votes[best] && label < best))
            best = label;
        }
      }
      for (const Adjacency* way : ways) {
        for (const std::uint32_t other : (*way)[v]) votes[old[other]] = 0;
      }
      labels[v] = best;
    });
  }
  Values values;
  for (const std::uint32_t label : labels) values.push_back(static_cast<double>(graph.id(label)));
  return values;
}

struct Neighbour {
  std::uint32_t vertex;
  std::uint8_t edges;  // 2 if it is joined both ways.
};

std::vector<Neighbour> neighbours(const PlainGraph& graph, std::size_t v) {
  Numbers ends;
  std::ranges::merge(graph.out()[v], graph.in()[v], std::back_inserter(ends));
  std::vector<Neighbour> found;
  for (const std::uint32_t end : ends) {
    if (found.empty() || found.back().vertex != end) {
      found.push_back({end, 1});
    } else {
      found.back().edges = 2;
    }
  }
  return found;
}

// Each triangle is found once, at its vertex of least degree.
Values lcc(const PlainGraph& graph) {
  std::vector<std::vector<Neighbour>> higher(graph.vertices());
  Values degrees(graph.vertices());
  tbb::parallel_for(std::size_t{0}, graph.vertices(), [&](std::size_t v) {
    higher[v] = neighbours(graph, v);
    degrees[v] = static_cast<double>(higher[v].size());
  });
  const auto order = [&](std::size_t v) { return std::pair(degrees[v], v); };
  tbb::parallel_for(std::size_t{0}, graph.vertices(), [&](std::size_t v) {
    std::erase_if(higher[v], [&](Neighbour other) { return order(other.vertex) < order(v); });
  });
  struct Tally {
    std::vector<std::uint8_t> edges_to;  // From the vertex at hand.
    std::vector<std::uint64_t> edges_around;
  };
  tbb::enumerable_thread_specific<Tally> tallies{Tally{
      std::vector<std::uint8_t>(graph.vertices()), std::vector<std::uint64_t>(graph.vertices())}};
  tbb::parallel_for(std::size_t{0}, graph.vertices(), [&](std::size_t v) {
    auto& [edges_to, edges_around] = tallies.local();
    for (const Neighbour u : higher[v]) edges_to[u.vertex] = u.edges;
    for (const Neighbour u : higher[v]) {
      std::uint64_t around_u = 0;
      std::uint64_t around_v = 0;
      for (const Neighbour w : higher[u.vertex]) {
        const std::uint64_t closes = edges_to[w.vertex] != 0;
        around_u += edges_to[w.vertex];
        around_v += closes * w.edges;
        edges_around[w.vertex] += closes * u.edges;
      }
      edges_around[u.vertex] += around_u;
      edges_around[v] += around_v;
    }
    for (const Neighbour u : higher[v]) edges_to[u.vertex] = 0;
  });
  Values values(graph.vertices());
  for (std::size_t v = 0; v < values.size(); ++v) {
    for (const Tally& tally : tallies) values[v] += static_cast<double>(tally.edges_around[v]);
    values[v] = degrees[v] < 2 ? 0 : values[v] / (degrees[v] * (degrees[v] - 1));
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
