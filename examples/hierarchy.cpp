// Hierarchical clustering. At each level, every vertex joins the neighbour to which it has its
// heaviest edge, and each cluster becomes one vertex of the next level.
#include "understudy/contraction.hpp"
#include "understudy/graph_actor.hpp"
#include "understudy/main.hpp"
#include "understudy/wavefront.hpp"

using understudy::LocalGraph;
using understudy::Slot;
using Labels = std::vector<std::uint32_t>;

// For each slot, the index of the neighbour at its heaviest edge, or its own if it has none.
Labels choose_neighbours(understudy::Step& step, const LocalGraph& graph) {
  Labels choice(graph.slots());
  for (const Slot v : graph.own()) {
    const understudy::Edges out = graph.out(v);
    std::pair best(HUGE_VAL, graph.index(v));
    for (std::size_t e = 0; e < out.size(); ++e) {
      if (out[e] != v) best = std::min(best, {-out.weight(e), graph.index(out[e])});
    }
    choice[v] = best.second;
  }
  graph.update_ghosts(step, choice);
  return choice;
}

// Labels each own vertex with the least index that chosen edges connect it to.
Labels join_choices(understudy::Step& step, const LocalGraph& graph, const Labels& choice) {
  understudy::Wavefront<std::uint32_t> least(graph, UINT32_MAX);
  for (const Slot v : graph.own()) least.offer(v, graph.index(v));
  least.settle_in_order(step, graph, [&](Slot v) {
    for (const Slot u : graph.out(v)) {
      if (choice[v] == graph.index(u) || choice[u] == graph.index(v)) least.offer(u, least[v]);
    }
  });
  Labels labels(graph.slots());
  for (const Slot v : graph.own()) labels[v] = least[v];
  return labels;
}

struct Hierarchy : understudy::GraphActor {
  static constexpr const char* kSummary = "Merges vertices along their heaviest edges";
  Parameter<std::size_t> most{this, "most", 10, "Stop at this many clusters or fewer", {1}};
  understudy::ContractedGraph coarse{this, "coarse"};
  State<Labels> cluster{this, "cluster"};  // Each input vertex's index in the current level.

  Needs needs() const override { return {.undirected = true, .out_edges = true, .weights = true}; }

  void superstep(Step& step) override {
    LocalGraph graph = local_graph();
    for (const Slot v : graph.own()) cluster->push_back(graph.index(v));
    while (graph.total_vertices() > *most) {
      const std::size_t before = graph.total_vertices();
      Labels labels = join_choices(step, graph, choose_neighbours(step, graph));
      understudy::renumber(step, graph.own_part(labels), before);
      *cluster = graph.look_up(step, *cluster, [&](Slot v) { return labels[v]; });
      coarse.contract(step, graph, labels);
      graph = coarse.graph();
      if (graph.total_vertices() == before) break;  // No edge is left between clusters.
    }
    step.halt();
  }

  void finish(Output& output) override { output.write({{"id", ids()}, {"cluster", *cluster}}); }
};

int main(int argc, char** argv) { return understudy::main<Hierarchy>(argc, argv); }
