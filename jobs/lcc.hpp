// The local clustering coefficient: the share of possible edges among a vertex's neighbours that
// exist. Triangles are counted over edges oriented by degree, so each is met once.
#pragma once

#include "understudy/graph_actor.hpp"

struct Lcc : understudy::GraphActor {
  static constexpr const char* kSummary = "Computes each vertex's local clustering coefficient";
  Triangles triangles{this, "triangles"};
  VertexState<double> clustering{this, "clustering"};

  Needs needs() const override { return {.in_edges = true, .out_edges = true}; }
  void superstep(Step& step) override {
    triangles.count();
    const auto links = triangles.links();
    const auto neighbours = triangles.neighbours();
    const auto c = clustering.write();
    for_each_vertex(UNDERSTUDY_KERNEL(Vertex v) {
      const double k = neighbours[v];
      c[v] = k < 2 ? 0 : static_cast<double>(links[v]) / (k * (k - 1));
    });
    step.halt();
  }
  void finish(Output& output) override { output.write(clustering); }
};
