// Breadth-first search. With the edges both ways at hand, the frontier pushes while it is narrow
// and is pulled while it is wide, which skips most edges of a social graph.
#pragma once

#include "shortest_path_tree.hpp"
#include "understudy/graph_actor.hpp"

struct Bfs : understudy::GraphActor {
  static constexpr const char* kSummary = "Counts the hops from one vertex to all others";
  VertexParameter source{this, "source", "The vertex to start from"};
  Frontier<std::int32_t> hops{this, "hops"};
  ShortestPathTree tree{this};

  Needs needs() const override { return {.in_edges = true, .out_edges = true}; }
  bool accepts_top() const override { return !tree.wanted(); }
  // It reads each edge about once, which the CPU does as fast as it could copy it to a GPU.
  bool gains_from_device(std::optional<std::uint64_t> /*bytes*/) const override { return false; }
  void setup() override {
    if (const auto vertex = source.own()) hops.offer(*vertex, 0);
  }
  void superstep(Step& step) override {
    hops.push(UNDERSTUDY_KERNEL(std::int32_t so_far) { return so_far + 1; });
    if (tree.complete(step, hops, source)) step.halt();
  }
  void finish(Output& output) override {
    tree.wanted() ? tree.write(output, "hops") : output.write(hops);
  }
};
