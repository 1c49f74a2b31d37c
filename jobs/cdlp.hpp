// Community detection by label propagation. A pull revisits only the vertices around a change, and
// the run ends early if nothing changes.
#pragma once

#include "understudy/graph_actor.hpp"

struct Cdlp : understudy::GraphActor {
  static constexpr const char* kSummary = "Finds communities by label propagation";
  Parameter<int> iterations{this, "iterations", 10, "Rounds to run", {0}, kChangeable};
  Mirrored<std::int64_t> label{this, "label"};

  Needs needs() const override { return {.in_edges = true, .out_edges = true}; }
  void before_run(Launch& launch) override { launch.expect_supersteps(*iterations + 2L); }
  void superstep(Step& step) override {
    if (step.number() == 0) {
      const auto id = ids();
      const auto first = label.write();
      for_each_vertex(UNDERSTUDY_KERNEL(Vertex v) { first[v] = id[v]; });
    } else if (step.number() <= *iterations) {
      label.pull(UNDERSTUDY_KERNEL(std::int64_t own, const Adjacent<std::int64_t>& around) {
        return around.most_frequent(own);
      });
    }
    step.halt();
  }
  void finish(Output& output) override {
    output.holds_ids("label");
    output.write(label);
  }
};
