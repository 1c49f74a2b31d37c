// Communities of high modularity, by the Louvain method (Blondel and others, 2008) or the Leiden
// method (Traag, Waltman and van Eck, 2019). Each superstep takes one level: it moves vertices
// between communities, and contracts the graph. Louvain contracts the communities. Leiden contracts
// their connected parts, which can still change community at the next level.
//
// An iteration ends at the level that nothing contracts, whose vertices are its communities. The
// next iteration starts from those, on the input graph.
#pragma once
#include <algorithm>

#include "modularity.hpp"
#include "understudy/contraction.hpp"
#include "understudy/graph_actor.hpp"

template <bool kRefines>
struct Communities : understudy::GraphActor {
  using Labels = ModularityLevel::Labels;
  using LocalGraph = understudy::LocalGraph;
  using Slot = understudy::Slot;

  Parameter<double> resolution{
      this, "resolution", 1, "Greater values give smaller communities", {0, 1e100}};
  Parameter<bool> weighted{this, "weighted", false, "Use the edges' weights"};
  Parameter<std::optional<int>> iterations{
      this,
      "iterations",
      {},
      "Most passes through all levels in a start (default: by graph size)",
      {1}};
  Parameter<std::optional<int>> restarts{
      this, "restarts", {}, "Starts to try (default: by graph size)", {1}};
  Random random{this};

  understudy::ContractedGraph coarse{this, "coarse"};
  State<Labels> community{this, "community"};  // By the slots of the next level.
  State<Labels> member{this, "member"};        // Each input vertex's index in `coarse`.
  State<Labels> best{this, "best"};
  State<int> iteration{this, "iteration"}, start{this, "start"};
  State<double> last_modularity{this, "last_modularity"},
      best_modularity{this, "best_modularity", -HUGE_VAL};
  State<std::uint32_t> best_count{this, "best_count"};
  Gauge modularity_gauge{this, "modularity"};

  Needs needs() const override {
    return {.undirected = true,
            .out_edges = true,
            .weights = *weighted,
            .self_loops = true,
            .repeats = Needs::kSumOfWeights};
  }
  bool runs_on_devices() const override { return false; }
  bool accepts_top() const override { return false; }

  void superstep(Step& step) override {
    const bool is_first_level = coarse.empty();
    LocalGraph graph = is_first_level ? local_graph() : coarse.graph();
    Array<double> weights;
    if (is_first_level && *weighted)
      graph = graph.with_weights(weights = understudy::whole_weights(step, graph));

    ModularityLevel level(step, graph, *resolution, random.stream()(0));
    if (is_first_level) *member = own_part_of(graph, level.singletons());
    if (is_first_level ? *iteration == 0 : !kRefines) *community = level.singletons();
    level.move_vertices(*community);
    Labels groups = kRefines ? level.refine(*community) : *community;
    if (understudy::renumber(step, graph.own_part(groups), graph.total_vertices()) ==
        graph.total_vertices()) {
      return end_iteration(step, level.modularity(), graph.total_vertices());
    }

    *member = graph.look_up(step, *member, [&](Slot v) { return groups[v]; });
    Labels parents = own_part_of(graph, *community);
    if (kRefines) understudy::renumber(step, parents, graph.total_vertices());
    const Labels indices = coarse.contract(step, graph, groups);
    if (kRefines) inherit_communities(step, indices, parents);
  }

  void finish(Output& output) override {
    output.write({{"id", ids()}, {"community", *best}});
    output.result("modularity", *best_modularity);
    output.result("communities", *best_count);
  }

  static Labels own_part_of(const LocalGraph& graph, const Labels& labels) {
    const auto own = graph.own_part(labels);
    return {own.begin(), own.end()};
  }

  // Each new vertex starts in the community that its members were in.
  void inherit_communities(Step& step, const Labels& indices, const Labels& parents) {
    const LocalGraph graph = coarse.graph();
    community->assign(graph.slots(), 0);
    graph.send_by_index(
        step, indices, [&](std::size_t i) { return parents[i]; },
        [&](Slot v, std::uint32_t parent) { (*community)[v] = parent; });
    graph.update_ghosts(step, *community);
  }

  void end_iteration(Step& step, double modularity, std::size_t count) {
    coarse.clear();
    const Labels least = least_members(step, count);
    modularity_gauge.set(modularity);
    if (modularity > *best_modularity) {
      *best_modularity = modularity;
      *best_count = static_cast<std::uint32_t>(count);
      understudy::renumber(step, *best = least, total_vertices());
    }
    const LocalGraph graph = local_graph();
    const double edges = static_cast<double>(step.all_reduce(graph.own_edges() + own_vertices()));
    const bool improves = *iteration == 0 || modularity > *last_modularity;
    *last_modularity = modularity;
    // Small graphs get more of both, since their results vary most and cost least.
    if (improves && ++*iteration < iterations->value_or(std::clamp(2e6 / edges, 2.0, 10.0))) {
      community->assign(graph.slots(), 0);
      std::ranges::copy(least, graph.own_part(*community).begin());
      return graph.update_ghosts(step, *community);
    }
    *iteration = 0;
    if (++*start >= restarts->value_or(std::clamp(2e5 / edges, 1.0, 8.0))) step.halt();
  }

  // For each own vertex, the least index in its community.
  Labels least_members(Step& step, std::size_t count) const {
    Labels labels = *member;
    const LocalGraph graph = local_graph();
    Labels least(count, UINT32_MAX);
    for (Vertex v = own_vertices(); v-- > 0;) least[labels[v]] = graph.index(graph.own()[v]);
    step.all_reduce(std::span(least), Step::kMin);
    for (std::uint32_t& label : labels) label = least[label];
    return labels;
  }
};

struct Louvain : Communities<false> {
  static constexpr const char* kSummary = "Finds communities by the Louvain method";
};

struct Leiden : Communities<true> {
  static constexpr const char* kSummary = "Finds connected communities by the Leiden method";
};
