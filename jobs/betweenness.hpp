// Betweenness centrality from all vertices, or estimated from a sample of them. Each superstep
// takes one batch of sources: see path_counts.hpp.
#pragma once
#include <algorithm>
#include <set>

#include "path_counts.hpp"
#include "understudy/graph_actor.hpp"

struct Betweenness : understudy::GraphActor {
  static constexpr const char* kSummary = "Counts the shortest paths through each vertex";
  Parameter<std::optional<std::int64_t>> samples{
      this, "samples", {}, "Estimate from this many random sources (default: exact)", {1}};
  Parameter<bool> weighted{this, "weighted", false, "Use the edges' weights as their lengths"};
  Random random{this};
  VertexState<double> score{this, "betweenness"};
  State<std::vector<std::uint32_t>> sample{this, "sample"};  // Empty if every vertex is a source.
  State<std::int64_t> sources_done{this, "sources_done"};
  Gauge percent_done{this, "percent_done"};
  std::optional<PathCounts> counts;

  Needs needs() const override {
    return {.in_edges = true, .out_edges = true, .weights = *weighted};
  }
  bool runs_on_devices() const override { return false; }
  std::int64_t sources() const {
    return std::min(samples->value_or(total_vertices()), total_vertices());
  }
  // Each source of a batch takes 16 bytes for each vertex, so a large graph gets fewer. On a road
  // map or a mesh, sources rarely share a level, and the fronts of many would not fit the cache.
  std::size_t choose_width(Step& step) const {
    const auto edges = static_cast<std::int64_t>(step.all_reduce(local_graph().own_edges()));
    const bool is_mesh = total_vertices() > 100'000 && edges < 7 * total_vertices();
    const auto fit =
        std::clamp<std::int64_t>((1 << 27) / total_vertices(), 4, PathCounts::kMostSources);
    return std::min(is_mesh ? 2 : fit, sources());
  }

  void setup() override {
    if (*weighted) check_weights();
    if (sources() == total_vertices()) return;
    // Floyd's algorithm draws without replacement.
    std::set<std::uint32_t> chosen;
    understudy::Draws draws = random.stream()(0);
    for (auto last = static_cast<std::uint32_t>(total_vertices() - sources());
         last < total_vertices(); ++last) {
      if (!chosen.insert(static_cast<std::uint32_t>(draws.below(last + 1UL))).second)
        chosen.insert(last);
    }
    sample->assign(chosen.begin(), chosen.end());
  }

  void superstep(Step& step) override {
    const std::size_t width = choose_width(step);
    if (!counts) counts.emplace(local_graph(), width, *weighted);
    std::vector<std::uint32_t> batch;
    for (; batch.size() < width && *sources_done < sources(); ++*sources_done) {
      batch.push_back(sample->empty() ? static_cast<std::uint32_t>(*sources_done)
                                      : (*sample)[*sources_done]);
    }
    counts->add_dependencies(step, batch, score.write());
    percent_done.set(100 * static_cast<double>(*sources_done) / static_cast<double>(sources()));
    if (*sources_done < sources()) return;

    // An undirected path has been counted from both of its ends.
    const double factor = static_cast<double>(total_vertices()) / static_cast<double>(sources()) /
                          (local_graph().is_undirected() ? 2 : 1);
    const auto scores = score.write();
    for_each_vertex(UNDERSTUDY_KERNEL(Vertex v) { scores[v] *= factor; });
    step.halt();
  }

  void finish(Output& output) override {
    output.write(score);
    output.result("sources", static_cast<double>(sources()));
  }

  void check_weights() const {
    const auto edges = out_edges();
    // No path is longer than the sum of its edges.
    const double most = std::numeric_limits<double>::max() / static_cast<double>(total_vertices());
    for (Vertex v = 0; v < own_vertices(); ++v) {
      for (std::size_t e = 0; e < edges.count(v); ++e) {
        if (edges.weight(v, e) > 0 && edges.weight(v, e) < most) continue;
        throw understudy::InputError(
            "the edge from " + id_text(ids()[v]) + " to " + id_text(edges.target(v, e)) +
            (edges.weight(v, e) > 0 ? " is so long that paths may overflow; scale the weights down"
                                    : " has the weight 0, but betweenness needs lengths above 0"));
      }
    }
  }
};
