// PageRank written to be heavy on messages: one along every edge in every superstep, with no
// combiner and without `send_along_edges`, so that all that cross between workers are logged.
#pragma once

#include "understudy/vertex_actor.hpp"

namespace understudy::benchmarks {

struct Flood : VertexActor<double, double> {
  static constexpr const char* kName = "flood";
  static constexpr const char* kSummary = "PageRank with a message along every edge";
  Parameter<int> iterations{this, "iterations", 5, "Rounds to run", {0}};
  Sum<double> dangling{this, "dangling"};

  void compute(Vertex& vertex, Messages shares) const override {
    const double d = vertex.superstep() == 0 ? 0 : 0.85;
    double rank = (1 - d + d * *dangling) / static_cast<double>(total_vertices());
    for (const double share : shares) rank += d * share;
    vertex.value() = rank;

    if (vertex.superstep() == *iterations) return vertex.halt();
    const auto degree = static_cast<double>(vertex.edges().size());
    if (degree == 0) return vertex.add(dangling, rank);
    const double share = rank / degree;
    for (const auto edge : vertex.edges()) vertex.send(edge, share);
  }
};

}  // namespace understudy::benchmarks
