// Core numbers by peeling. Each superstep takes the least degree k that is left, and removes
// vertices of degree at most k until there are none. Every edge is followed once from each end.
#pragma once
#include <algorithm>
#include <numeric>

#include "understudy/graph_actor.hpp"
#include "understudy/wavefront.hpp"

struct KCore : understudy::GraphActor {
  static constexpr const char* kSummary = "Finds each vertex's core number";
  using Slot = understudy::Slot;
  using Losses = understudy::Wavefront<std::uint32_t, understudy::CombineSum>;
  static constexpr std::uint32_t kUnknown = UINT32_MAX;

  VertexState<std::uint32_t> core{this, "core"};
  State<Losses> lost{this, "lost"};             // How many of a vertex's edges have been removed.
  State<std::vector<Slot>> left{this, "left"};  // It may still list removed vertices.
  State<std::uint32_t> greatest{this, "greatest"};

  Needs needs() const override { return {.undirected = true, .out_edges = true}; }
  bool runs_on_devices() const override { return false; }

  void setup() override {
    const understudy::LocalGraph graph = local_graph();
    *lost = Losses(graph, 0);
    left->resize(own_vertices());
    std::iota(left->begin(), left->end(), graph.own()[0]);
    std::fill_n(core.write().data(), own_vertices(), kUnknown);
    if (graph.is_simple()) return;
    for (const Slot v : graph.own()) {  // A self-loop, if the user keeps it, does not count.
      lost->offer(v, static_cast<std::uint32_t>(std::ranges::count(graph.out(v), v)));
    }
  }

  void superstep(Step& step) override {
    const understudy::LocalGraph graph = local_graph();
    const auto cores = core.write();
    const auto degrees = out_degrees();
    const auto degree = [&](Slot v) { return degrees[graph.own().place(v)] - (*lost)[v]; };
    const auto is_removed = [&](Slot v) { return cores[graph.own().place(v)] != kUnknown; };

    std::erase_if(*left, is_removed);
    std::uint32_t k = kUnknown;
    for (const Slot v : *left) k = std::min(k, degree(v));
    k = step.all_reduce(k, Step::kMin);
    if (k == kUnknown) return step.halt();
    *greatest = k;

    for (const Slot v : *left) {
      if (degree(v) == k) lost->wake(v);
    }
    lost->settle(step, graph, [&](Slot v) {
      if (is_removed(v) || degree(v) > k) return;
      cores[graph.own().place(v)] = k;
      for (const Slot u : graph.out(v)) lost->offer(u, 1);
    });
  }

  void finish(Output& output) override {
    output.write(core);
    output.result("degeneracy", *greatest);
  }
};
