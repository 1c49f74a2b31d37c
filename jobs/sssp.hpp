// Shortest paths from one source. The frontier pushes its least distances first, as delta-stepping
// does, so few edges are followed twice.
#pragma once

#include "shortest_path_tree.hpp"
#include "understudy/graph_actor.hpp"

struct Sssp : understudy::GraphActor {
  static constexpr const char* kSummary = "Finds the distances from one vertex to all others";
  VertexParameter source{this, "source", "The vertex to start from"};
  Frontier<double> distance{this, "distance"};
  ShortestPathTree tree{this};

  Needs needs() const override { return {.in_edges = false, .out_edges = true, .weights = true}; }
  bool accepts_top() const override { return !tree.wanted(); }
  // It reads each edge about once, which the CPU does as fast as it could copy it to a GPU.
  bool gains_from_device(std::optional<std::uint64_t> /*bytes*/) const override { return false; }
  void setup() override {
    if (const auto vertex = source.own()) distance.offer(*vertex, 0);
  }
  void superstep(Step& step) override {
    distance.push(UNDERSTUDY_KERNEL(double so_far, double weight) { return so_far + weight; });
    if (tree.complete(step, distance, source)) step.halt();
  }
  void finish(Output& output) override {
    tree.wanted() ? tree.write(output, "distance") : output.write(distance);
  }
};
