// Seeded random graphs, and what they mean, worked out in the plainest way.
#pragma once

#include <cstdint>
#include <map>
#include <numeric>
#include <random>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "understudy/graph_needs.hpp"

namespace understudy::testing {

using ListedEdges = std::vector<std::pair<std::int64_t, std::int64_t>>;

enum class Ids { kDense, kSparse, kMixed };

/// Skewed, with repeats and self-loops.
inline ListedEdges random_edges(std::uint64_t seed, std::size_t vertices, std::size_t edges,
                                Ids kind) {
  std::mt19937_64 random(seed);
  std::vector<std::int64_t> ids(vertices);
  for (std::int64_t& id : ids) {
    const bool dense = kind == Ids::kDense || (kind == Ids::kMixed && random() % 2 == 0);
    id = dense ? static_cast<std::int64_t>(random() % (2 * vertices))
               : static_cast<std::int64_t>(random()) >> random() % 50;
  }
  const auto pick = [&] { return ids[random() % (1 + random() % vertices)]; };
  ListedEdges listed(edges);
  for (auto& edge : listed) edge = {pick(), pick()};
  return listed;
}

inline ListedEdges grid(int width, int height) {
  ListedEdges edges;
  for (int id = 0; id < width * height; ++id) {
    if (id % width + 1 < width) edges.emplace_back(id, id + 1);
    if (id / width + 1 < height) edges.emplace_back(id, id + width);
  }
  return edges;
}

/// From a few vertices to dense ones, and sparse ones of many components.
inline ListedEdges graph_of_seed(int seed) {
  if (seed % 7 == 6) return grid(3 + seed, 9);
  const std::size_t vertices = 2 + (seed % 5 == 0 ? 2 : 20) * seed;
  return random_edges(seed, vertices, 1 + (seed % 3 == 0 ? 12 : 60) * seed,
                      static_cast<Ids>(seed % 3));
}

inline std::string as_text(const ListedEdges& edges) {
  std::string text;
  for (const auto& [source, target] : edges) {
    text += std::to_string(source) + " " + std::to_string(target) + "\n";
  }
  return text;
}

/// The weight of the edge on a line. Some are zero, and sums of the others are rounded.
inline double weight_on_line(std::size_t line) {
  return static_cast<double>(line * 7919 % 101) / 10;
}

inline std::string as_weighted_text(const ListedEdges& edges) {
  std::string text;
  for (std::size_t line = 0; line < edges.size(); ++line) {
    const double weight = weight_on_line(line);
    const auto whole = static_cast<int>(weight);
    text += std::to_string(edges[line].first) + " " + std::to_string(edges[line].second) + " " +
            (weight == whole ? std::to_string(whole) : std::to_string(weight)) + "\n";
  }
  return text;
}

/// Source, target and weight, ascending.
using WeightedEdges = std::vector<std::tuple<std::int64_t, std::int64_t, double>>;

/// The directed edges that `as_weighted_text(edges)` stands for.
inline WeightedEdges merged_edges(const ListedEdges& edges, const GraphNeeds& needs) {
  std::map<std::pair<std::int64_t, std::int64_t>, std::multiset<double>> all;
  for (std::size_t line = 0; line < edges.size(); ++line) {
    const auto [source, target] = edges[line];
    if (source != target || needs.self_loops) all[{source, target}].insert(weight_on_line(line));
    if (source != target && needs.undirected) all[{target, source}].insert(weight_on_line(line));
  }
  WeightedEdges merged;
  for (auto& [ends, weights] : all) {
    if (needs.repeats == GraphNeeds::kLeastWeight) weights = {*weights.begin()};
    if (needs.repeats == GraphNeeds::kGreatestWeight) weights = {*weights.rbegin()};
    if (needs.repeats == GraphNeeds::kSumOfWeights) {
      weights = {std::accumulate(weights.begin(), weights.end(), 0.0)};
    }
    for (const double weight : weights) merged.emplace_back(ends.first, ends.second, weight);
  }
  return merged;
}

struct PlainGraph {
  PlainGraph() = default;
  PlainGraph(const ListedEdges& edges, bool undirected, bool multigraph, bool self_loops = false) {
    const auto add = [&](std::int64_t source, std::int64_t target) {
      if (!multigraph && ((source == target && !self_loops) || sources[target].contains(source)))
        return;
      sources[target].insert(source);
      ++out_degrees[source];
    };
    for (const auto& [source, target] : edges) {
      for (const std::int64_t id : {source, target}) {
        sources.try_emplace(id);
        out_degrees.try_emplace(id);
      }
      add(source, target);
      if (undirected && source != target) add(target, source);
    }
  }

  bool operator==(const PlainGraph&) const = default;

  std::map<std::int64_t, std::multiset<std::int64_t>> sources;
  std::map<std::int64_t, std::uint32_t> out_degrees;
};

}  // namespace understudy::testing
