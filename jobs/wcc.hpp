// Weakly connected components, by union-find within each worker and then between their roots.
#pragma once

#include "understudy/graph_actor.hpp"

struct Wcc : understudy::GraphActor {
  static constexpr const char* kSummary = "Labels each vertex with the least id in its component";
  Components component{this, "component"};

  Needs needs() const override { return {.undirected = true, .out_edges = true}; }
  // It reads each edge about once, which the CPU does as fast as it could copy it to a GPU.
  bool gains_from_device(std::optional<std::uint64_t> /*bytes*/) const override { return false; }
  void superstep(Step& step) override {
    component.find();
    step.halt();
  }
  void finish(Output& output) override { output.write(component); }
};
