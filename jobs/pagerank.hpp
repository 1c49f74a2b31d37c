// PageRank by power iteration. A walk restarts at any vertex or, with --seeds, at one of those.
#pragma once
#include "understudy/graph_actor.hpp"

struct PageRank : understudy::GraphActor {
  static constexpr const char* kSummary = "Ranks the vertices of a graph by the links to them";
  Parameter<std::optional<int>> iterations{this, "iterations", {}, "Exact number of rounds",
                                           {0},  kChangeable};
  Parameter<double> tolerance{this,   "tolerance", 1e-10, "Total change at which to stop",
                              {0, 1}, kChangeable};
  Parameter<double> damping{this, "damping", 0.85, "Chance of following an edge", {0, 0.999}};
  Parameter<bool> weighted{this, "weighted", false, "Follow edges in proportion to their weights"};
  VertexListParameter seeds{this, "seeds", "Personalise: restart only at these vertices, as A,B"};
  VertexState<double> rank{this, "rank"};
  Published<double> share{this, "share"};
  Sum<double> dangling{this, "dangling"}, change{this, "change"};
  Array<std::uint8_t> is_seed;  // Empty if every vertex is one.
  double starts = 0;

  Needs needs() const override {
    return {.out_edges = *weighted,
            .weights = *weighted,
            .self_loops = true,
            .repeats = Needs::kSumOfWeights};
  }
  void before_run(Launch& launch) override {
    launch.expect_supersteps(iterations->value_or(-1) + 1L);
  }
  void prepare() override {
    starts = static_cast<double>(seeds.given() ? seeds.ids().size() : total_vertices());
    is_seed.resize(seeds.given() ? own_vertices() : 0);
    for (const Vertex v : seeds.own()) is_seed[v] = 1;
  }
  void superstep(Step& step) override {
    const double d = step.number() == 0 ? 0 : *damping;  // Superstep 0 spreads the rank evenly.
    const double base = (1 - d + d * *dangling) / starts;
    const auto r = rank.write();
    const auto seed = is_seed.read();
    const auto out = out_weights();
    const auto set_rank = UNDERSTUDY_KERNEL(Vertex v, double incoming) {
      const double old = r[v];
      return std::abs((r[v] = (seed.size() == 0 ? base : base * seed[v]) + d * incoming) - old);
    };
    const bool settled = !*iterations && step.number() > 0 && *change <= *tolerance;
    if (settled || step.number() >= iterations->value_or(100'000)) {
      const auto incoming = share.incoming_sums();
      for_each_vertex(UNDERSTUDY_KERNEL(Vertex v) { set_rank(v, incoming[v]); });
      return step.halt();
    }
    const auto sums = share.update(UNDERSTUDY_KERNEL(Vertex v, double incoming, double& given) {
      const double moved = set_rank(v, incoming), own = r[v], weight = out[v];
      given = weight > 0 ? own / weight : 0;
      return understudy::SumPair{moved, given > 0 ? 0 : own};
    });
    change.add(sums.first);
    dangling.add(sums.second);
  }
  void finish(Output& output) override { output.write(rank); }
};
