// Weakly connected components, by union-find within each worker and then between their roots.
#pragma once

#include "understudy/graph_actor.hpp"

struct Wcc : understudy::GraphActor {
  static constexpr const char* kSummary = "Labels each vertex with the least id in its component";
  Components component{this, "component"};

  Needs needs() const override { return {.undirected = true, .out_edges = true}; }
  void superstep(Step& step) override {
    component.find();
    step.halt();
  }
  void finish(Output& output) override { output.write(component); }
};
