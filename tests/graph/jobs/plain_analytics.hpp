// Strong components, cores, betweenness, personalised ranks and communities, each computed serially
// and in the plainest way. Results have a value for each vertex, by ascending id.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <vector>

#include "tests/graph/plain_graph.hpp"

namespace understudy::testing {

class PlainAnalytics {
 public:
  using Values = std::vector<double>;

  /// The edge on line i has the weight `weights[i]`, or 1 after merging if `needs` has no weights.
  PlainAnalytics(const ListedEdges& listed, const Values& weights, const GraphNeeds& needs)
      : undirected_(needs.undirected) {
    std::map<std::int64_t, std::size_t> places;
    for (const auto& [source, target] : listed) places.insert({{source, 0}, {target, 0}});
    for (auto& [id, place] : places) {
      place = ids.size();
      ids.push_back(id);
    }
    out.resize(ids.size());
    const auto add = [&](std::size_t from, std::size_t to, double weight) {
      const auto [edge, is_new] = out[from].try_emplace(to, needs.weights ? weight : 1);
      if (is_new || !needs.weights) return;
      edge->second = needs.repeats == GraphNeeds::kSumOfWeights ? edge->second + weight
                                                                : std::min(edge->second, weight);
    };
    for (std::size_t line = 0; line < listed.size(); ++line) {
      const std::size_t from = places[listed[line].first];
      const std::size_t to = places[listed[line].second];
      if (from != to || needs.self_loops) add(from, to, weights[line]);
      if (from != to && needs.undirected) add(to, from, weights[line]);
    }
  }

  std::size_t place_of(std::int64_t id) const { return std::ranges::find(ids, id) - ids.begin(); }

  Values distances(std::size_t source) const {
    Values distance(ids.size(), HUGE_VAL);
    distance[source] = 0;
    for (std::set<std::pair<double, std::size_t>> queue{{0, source}}; !queue.empty();) {
      const auto [so_far, v] = queue.extract(queue.begin()).value();
      for (const auto& [to, weight] : out[v]) {
        if (so_far + weight < distance[to]) queue.emplace(distance[to] = so_far + weight, to);
      }
    }
    return distance;
  }

  std::vector<std::int64_t> strong_components() const {
    std::vector<Values> from;
    from.reserve(ids.size());
    for (std::size_t v = 0; v < ids.size(); ++v) from.push_back(distances(v));
    std::vector<std::int64_t> least(ids.size());
    for (std::size_t v = 0; v < ids.size(); ++v) {
      std::size_t u = 0;
      while (from[u][v] == HUGE_VAL || from[v][u] == HUGE_VAL) ++u;
      least[v] = ids[u];
    }
    return least;
  }

  Values cores() const {
    std::map<std::size_t, std::size_t> degrees;
    for (std::size_t v = 0; v < ids.size(); ++v) degrees[v] = out[v].size();
    Values core(ids.size());
    for (std::size_t k = 0; !degrees.empty();) {
      const auto [v, degree] =
          *std::ranges::min_element(degrees, {}, [](auto one) { return one.second; });
      k = std::max(k, degree);
      core[v] = static_cast<double>(k);
      degrees.erase(v);
      for (const auto& [to, weight] : out[v]) {
        if (degrees.contains(to)) --degrees[to];
      }
    }
    return core;
  }

  /// Each vertex's dependency on one source. A long double holds any count of paths in these tests.
  Values dependencies(std::size_t source) const {
    const Values distance = distances(source);
    std::vector<std::size_t> order;
    for (std::size_t v = 0; v < ids.size(); ++v) {
      if (distance[v] != HUGE_VAL) order.push_back(v);
    }
    std::ranges::sort(order, {}, [&](std::size_t v) { return distance[v]; });
    std::vector<long double> paths(ids.size());
    paths[source] = 1;
    for (const std::size_t v : order) {
      for (const auto& [to, weight] : out[v])
        paths[to] += distance[v] + weight == distance[to] ? paths[v] : 0;
    }
    Values dependency(ids.size());
    for (auto v = order.rbegin(); *v != source; ++v) {
      for (const auto& [to, weight] : out[*v]) {
        if (distance[*v] + weight != distance[to]) continue;
        dependency[*v] += static_cast<double>(paths[*v] / paths[to]) * (1 + dependency[to]);
      }
    }
    return dependency;
  }

  Values betweenness() const {
    Values total(ids.size());
    for (std::size_t source = 0; source < ids.size(); ++source) {
      const Values part = dependencies(source);
      for (std::size_t v = 0; v < ids.size(); ++v) total[v] += part[v] / (undirected_ ? 2 : 1);
    }
    return total;
  }

  Values personalised_ranks(const std::set<std::size_t>& seeds, int rounds) const {
    Values rank(ids.size());
    for (int round = 0; round <= rounds; ++round) {
      Values next(ids.size());
      double restarts = 1;
      for (std::size_t v = 0; v < ids.size(); ++v) {
        for (const auto& [to, weight] : out[v])
          next[to] += 0.85 * rank[v] / static_cast<double>(out[v].size());
        restarts -= out[v].empty() ? 0 : 0.85 * rank[v];
      }
      for (const std::size_t seed : seeds)
        next[seed] += restarts / static_cast<double>(seeds.size());
      rank = next;
    }
    return rank;
  }

  double modularity(const Values& community, double resolution) const {
    std::map<double, double> degrees;
    double inside = 0;
    double all = 0;
    for (std::size_t v = 0; v < ids.size(); ++v) {
      for (const auto& [to, weight] : out[v]) {
        const double ends = to == v ? 2 * weight : weight;
        degrees[community[v]] += ends;
        inside += community[v] == community[to] ? ends : 0;
        all += ends;
      }
    }
    for (const auto& [label, degree] : degrees) inside -= resolution * degree * degree / all;
    return inside / all;
  }

  /// Moves one vertex at a time, in the order of the ids, and then one community at a time.
  Values louvain(double resolution) const {
    Values group(ids.size());
    std::iota(group.begin(), group.end(), 0);
    for (Values before; before != group;) {
      before = group;
      move_groups(group, resolution);
    }
    return group;
  }

  bool has_connected(const Values& community) const {
    std::set<double> started;
    std::vector<bool> seen(ids.size());
    for (std::size_t first = 0; first < ids.size(); ++first) {
      if (seen[first]) continue;
      if (!started.insert(community[first]).second) return false;
      for (std::vector<std::size_t> stack{first}; !stack.empty();) {
        const std::size_t v = stack.back();
        stack.pop_back();
        seen[v] = true;
        for (const auto& [to, weight] : out[v]) {
          if (!seen[to] && community[to] == community[v]) stack.push_back(to);
        }
      }
    }
    return true;
  }

  std::vector<std::int64_t> ids;
  std::vector<std::map<std::size_t, double>> out;

 private:
  void move_groups(Values& group, double resolution) const {
    std::map<double, std::map<double, double>> between;
    std::map<double, double> degree;
    std::map<double, double> label;
    double all = 0;
    for (std::size_t v = 0; v < ids.size(); ++v) {
      label[group[v]] = group[v];
      for (const auto& [to, weight] : out[v]) {
        if (group[to] != group[v]) between[group[v]][group[to]] += weight;
        degree[group[v]] += to == v ? 2 * weight : weight;
        all += to == v ? 2 * weight : weight;
      }
    }
    std::map<double, double> total = degree;
    for (bool moved = true; std::exchange(moved, false);) {
      for (auto& [g, own] : label) {
        total[own] -= degree[g];
        std::map<double, double> score{{own, 0}};
        for (const auto& [other, weight] : between[g]) score[label[other]] += weight;
        for (auto& [to, value] : score) value -= resolution * degree[g] * total[to] / all;
        const auto best = *std::ranges::max_element(score, {}, [](auto one) { return one.second; });
        if (best.second > score[own] + 1e-9) std::tie(own, moved) = std::pair(best.first, true);
        total[own] += degree[g];
      }
    }
    for (double& g : group) g = label[g];
  }

  bool undirected_;
};

}  // namespace understudy::testing
