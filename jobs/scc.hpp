// Strongly connected components, by splitting the graph into parts that no component crosses.
//
// Each superstep first removes vertices that have no in-edge or no out-edge within their part. It
// then gives every vertex a random rank, and finds for each the least rank that reaches it and the
// least that it reaches. Where the two are equal, the vertex is in the component of the vertex with
// that rank. Any other pair of ranks is a new part. Random ranks cut even a long chain of small
// components in many places at once, so few supersteps are needed.
#pragma once
#include <algorithm>

#include "understudy/graph_actor.hpp"
#include "understudy/key_map.hpp"
#include "understudy/wavefront.hpp"

struct Scc : understudy::GraphActor {
  static constexpr const char* kSummary =
      "Labels each vertex with the least id in its strong component";
  using LocalGraph = understudy::LocalGraph;
  using Slot = understudy::Slot;
  using Ranks = understudy::Wavefront<std::uint64_t>;
  // No part has this number, since its two ranks would be equal.
  static constexpr std::uint64_t kDone = UINT64_MAX;

  VertexState<std::int64_t> component{this, "component"};
  ArrayState<std::uint64_t> parts{this, "parts"};  // By slot.
  State<std::int64_t> count{this, "count"};

  Needs needs() const override { return {.in_edges = true, .out_edges = true}; }
  bool runs_on_devices() const override { return false; }
  void setup() override { parts.resize(local_graph().slots()); }

  void superstep(Step& step) override {
    const LocalGraph graph = local_graph();
    const std::span<std::uint64_t> part(parts);
    if (!graph.is_undirected()) trim(step, graph, part);
    const Ranks from = least_ranks(step, graph, part, [&](Slot v) { return graph.out(v); });
    const Ranks to = least_ranks(step, graph, part, [&](Slot v) { return graph.in(v); });

    std::vector<Slot> found;
    std::vector<std::int64_t> ranks, ids;
    std::size_t left = 0;
    for (const Slot v : graph.own()) {
      if (part[v] == kDone) continue;
      part[v] = from[v] == to[v] ? kDone : from[v] << 32U | to[v];
      left += part[v] != kDone ? 1 : 0;
      if (part[v] != kDone) continue;
      found.push_back(v);
      ranks.push_back(static_cast<std::int64_t>(from[v]));
      ids.push_back(graph.id(v));
    }
    understudy::KeyMap<std::int64_t> least_id;
    least_id.reduce(step, ranks, ids, Step::kMin);
    ids = least_id.look_up(step, ranks);
    const auto label = component.write();
    for (std::size_t i = 0; i < found.size(); ++i) label[graph.own().place(found[i])] = ids[i];
    graph.update_ghosts(step, part);
    if (step.all_reduce(left) != 0) return;

    const auto id = this->ids();
    *count = step.all_reduce(
        sum_over_vertices(UNDERSTUDY_KERNEL(Vertex v) { return std::int64_t{label[v] == id[v]}; }));
    step.halt();
  }

  void finish(Output& output) override {
    output.holds_ids("component");
    output.write(component);
    output.result("components", static_cast<double>(*count));
  }

  void trim(Step& step, const LocalGraph& graph, std::span<std::uint64_t> part) {
    // In-edges are counted in the low 32 bits, and out-edges in the high.
    constexpr std::uint64_t kOutEdge = std::uint64_t{1} << 32U;
    understudy::Wavefront<std::uint64_t, understudy::CombineSum> lost(graph, 0);
    std::vector<std::uint64_t> edges(graph.slots());
    for (const Slot v : graph.own()) {
      if (part[v] == kDone) continue;
      const auto is_within = [&](Slot u) { return part[u] == part[v] && u != v; };
      edges[v] = std::ranges::count_if(graph.in(v), is_within) +
                 kOutEdge * std::ranges::count_if(graph.out(v), is_within);
      lost.wake(v);
    }
    lost.settle(step, graph, [&](Slot v) {
      const std::uint64_t rest = edges[v] - lost[v];
      if (part[v] == kDone || (rest % kOutEdge != 0 && rest / kOutEdge != 0)) return;
      const std::uint64_t own = std::exchange(part[v], kDone);
      component.write()[graph.own().place(v)] = graph.id(v);
      for (const Slot u : graph.out(v)) {
        if (part[u] == own) lost.offer(u, 1);
      }
      for (const Slot u : graph.in(v)) {
        if (part[u] == own) lost.offer(u, kOutEdge);
      }
    });
    graph.update_ghosts(step, part);
  }

  // A permutation of the 32-bit numbers, which differs in each superstep.
  static std::uint64_t rank_of(std::uint32_t index, std::int64_t superstep) {
    std::uint32_t bits = index + 0x9E3779B9U * static_cast<std::uint32_t>(superstep + 1);
    bits = (bits ^ (bits >> 16U)) * 0x85EBCA6BU;
    bits = (bits ^ (bits >> 13U)) * 0xC2B2AE35U;
    return bits ^ (bits >> 16U);
  }

  template <class Follow>
  static Ranks least_ranks(Step& step, const LocalGraph& graph, std::span<const std::uint64_t> part,
                           const Follow& follow) {
    Ranks least(graph, UINT64_MAX);
    for (const Slot v : graph.own()) {
      if (part[v] != kDone) least.offer(v, rank_of(graph.index(v), step.number()));
    }
    least.settle_in_order(step, graph, [&](Slot v) {
      for (const Slot u : follow(v)) {
        if (part[u] == part[v]) least.offer(u, least[v]);
      }
    });
    return least;
  }
};
