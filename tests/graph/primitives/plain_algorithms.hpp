// The graph jobs, written straight from their definitions.
#pragma once

#include <cmath>
#include <map>
#include <set>
#include <vector>

#include "tests/graph/plain_graph.hpp"

namespace understudy::testing {

/// Each result has a value for each vertex, by ascending id.
class PlainAlgorithms {
 public:
  using Values = std::vector<double>;

  PlainAlgorithms(const ListedEdges& listed, bool undirected, bool multigraph)
      : undirected_(undirected) {
    std::map<std::int64_t, std::size_t> places;
    for (const auto& [source, target] : listed) places.insert({{source, 0}, {target, 0}});
    for (auto& [id, place] : places) {
      place = ids.size();
      ids.push_back(id);
    }
    const auto repeats = multigraph ? GraphNeeds::kKeepRepeats : GraphNeeds::kLeastWeight;
    for (const auto& [source, target, weight] : merged_edges(
             listed, {.undirected = undirected, .self_loops = multigraph, .repeats = repeats})) {
      edges_.push_back({places[source], places[target], weight});
    }
  }

  /// With `weighted` false, the hops.
  Values distances(std::size_t source, bool weighted) const {
    Values values(ids.size(), HUGE_VAL);
    values[source] = 0;
    return settle(values, [&](const Edge& edge, Values& now) {
      now[edge.to] = std::min(now[edge.to], now[edge.from] + (weighted ? edge.weight : 1));
    });
  }

  Values components() const {
    return settle(Values(ids.begin(), ids.end()), [](const Edge& edge, Values& now) {
      now[edge.to] = now[edge.from] = std::min(now[edge.to], now[edge.from]);
    });
  }

  Values labels(int rounds) const {
    std::vector<std::int64_t> label = ids;
    for (int round = 0; round < rounds; ++round) {
      std::vector<std::map<std::int64_t, int>> votes(ids.size());
      for (const Edge& edge : edges_) {
        ++votes[edge.to][label[edge.from]];
        if (!undirected_) ++votes[edge.from][label[edge.to]];
      }
      for (std::size_t v = 0; v < ids.size(); ++v) {
        int most = 0;
        for (const auto& [candidate, count] : votes[v]) {
          if (count > most) label[v] = candidate;
          most = std::max(most, count);
        }
      }
    }
    return {label.begin(), label.end()};
  }

  Values clustering() const {
    std::vector<std::set<std::size_t>> around(ids.size());
    std::vector<std::set<std::size_t>> targets(ids.size());
    for (const Edge& edge : edges_) {
      if (edge.from == edge.to) continue;
      around[edge.from].insert(edge.to);
      around[edge.to].insert(edge.from);
      targets[edge.from].insert(edge.to);
    }
    Values values;
    for (const std::set<std::size_t>& others : around) {
      double links = 0;
      for (const std::size_t a : others) {
        for (const std::size_t b : targets[a]) links += others.contains(b) ? 1 : 0;
      }
      const auto k = static_cast<double>(others.size());
      values.push_back(k < 2 ? 0 : links / (k * (k - 1)));
    }
    return values;
  }

  Values weighted_ranks(int rounds) const {
    constexpr double kDamping = 0.85;
    const auto n = static_cast<double>(ids.size());
    Values out(ids.size());
    for (const Edge& edge : edges_) out[edge.from] += edge.weight;
    Values rank(ids.size(), 1 / n);
    for (int round = 0; round < rounds; ++round) {
      double dangling = 0;
      for (std::size_t v = 0; v < ids.size(); ++v) dangling += out[v] == 0 ? rank[v] : 0;
      Values next(ids.size(), (1 - kDamping + kDamping * dangling) / n);
      for (const auto& [from, to, weight] : edges_) {
        if (weight != 0) next[to] += kDamping * rank[from] * weight / out[from];
      }
      rank = next;
    }
    return rank;
  }

  std::vector<std::int64_t> ids;

 private:
  struct Edge {
    std::size_t from;
    std::size_t to;
    double weight;
  };

  template <class Relax>
  Values settle(Values now, const Relax& relax) const {
    for (Values before; before != now;) {
      before = now;
      for (const Edge& edge : edges_) relax(edge, now);
    }
    return now;
  }

  bool undirected_;
  std::vector<Edge> edges_;
};

}  // namespace understudy::testing
