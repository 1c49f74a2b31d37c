// Breadth-first search. With the edges both ways at hand, the frontier pushes while it is narrow
// and is pulled while it is wide, which skips most edges of a social graph.
#pragma once

#include "understudy/graph_actor.hpp"

struct Bfs : understudy::GraphActor {
  static constexpr const char* kSummary = "Counts the hops from one vertex to all others";
  VertexParameter source{this, "source", "The vertex to start from"};
  Frontier<std::int32_t> hops{this, "hops"};

  Needs needs() const override { return {.in_edges = true, .out_edges = true}; }
  void setup() override {
    if (const auto vertex = source.own()) hops.offer(*vertex, 0);
  }
  void superstep(Step& step) override {
    hops.push(UNDERSTUDY_KERNEL(std::int32_t so_far) { return so_far + 1; });
    step.halt();
  }
  void finish(Output& output) override { output.write(hops); }
};
