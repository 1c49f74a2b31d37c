// A graph job: how many edges leave each vertex. Change it into yours.
#pragma once

#include <understudy/graph_actor.hpp>

struct MyJob : understudy::GraphActor {
  static constexpr const char* kName = "my_job";
  static constexpr const char* kSummary = "Counts the edges that leave each vertex";

  // Whatever outlives a superstep is declared like this, so that a restarted worker gets it back.
  VertexState<std::int64_t> degree{this, "degree"};

  void superstep(Step& step) override {
    const auto edges = out_degrees();
    const auto result = degree.write();
    for_each_vertex(UNDERSTUDY_KERNEL(Vertex v) { result[v] = edges[v]; });
    step.halt();
  }
  void finish(Output& output) override { output.write(degree); }
};
