// The six graph jobs from text file to result file, with and without fault tolerance, beside the
// peers and the plain loop that checks them. PageRank runs 20 rounds and CDLP 10. Searches start
// at the first vertex with two edges out, and only sssp reads the file with weights.
#include <fmt/core.h>

#include "benchmarks/suite/peers/graph_peers.hpp"
#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {
namespace {

// GAPBS's buckets do best narrow where there are hubs, and wide on long paths.
const std::vector kKronDeltas{1, 2};
const std::vector kGridDeltas{64, 256, 1024, 4096};

using Comparisons = std::map<std::string, Comparison>;

Comparisons compare_jobs(Suite& suite, const std::string& name, Graph& graph,
                         const std::vector<int>& deltas) {
  GraphPeers peers(suite, graph);
  Comparisons all;
  for (const std::string& job_name : suite.settings.jobs) {
    const GraphJob job{job_name};
    std::vector<Contender> others{peers.grape(job)};
    if (peers.gapbs_has(job)) others.push_back(peers.gapbs(job, deltas));
    if (peers.igraph_has(job)) others.push_back(peers.igraph(job));
    others.push_back({.name = "plain loop",
                      .run =
                          [&] {
                            return Reading{{"compute", graph.answer(job).seconds}};
                          },
                      .enough_seconds = 0});
    all[job_name] = suite.compare_tolerance(
        fmt::format("{} {}: {} vertices and {} edges; seconds", name, job_name,
                    graph.plain().vertices(), graph.plain().edges()),
        job.has_weights() && peers.gapbs_has(job) ? kTimes + Words{"delta"} : kTimes,
        [&](const Words& options) { return graph.run(suite.runner, job, {.options = options}); },
        others);
  }
  return all;
}

// How many times as fast as `peer` Understudy is.
Figure lead(const Comparisons& all, const std::string& job, const char* peer, const char* figure) {
  if (!all.contains(job)) return {.missing = "left out by --jobs"};
  return all.at(job).ratio(peer, kTolerant, figure);
}

Figure mean_lead(const Comparisons& all, const char* figure) {
  std::vector<Figure> leads;
  for (const std::string& job : kGraphJobs) leads.push_back(lead(all, job, kGrape, figure));
  return geometric_mean(leads);
}

void score_jobs(Suite& suite, const std::string& name, const Comparisons& all, bool has_targets) {
  for (const std::string& job : suite.settings.jobs) {
    suite.scores.score(fmt::format("{} {}, compute: libgrape-lite / understudy", name, job),
                       lead(all, job, kGrape, "compute"), has_targets ? above(1) : Target{});
  }
  suite.scores.score(name + " geometric mean, compute: libgrape-lite / understudy",
                     mean_lead(all, "compute"), has_targets ? at_least(2.5) : Target{});
  suite.scores.score(name + " geometric mean, end to end: libgrape-lite / understudy",
                     mean_lead(all, "whole"));
  if (!has_targets) return;
  for (const std::string& job : suite.settings.jobs) {
    suite.score_tolerance(fmt::format("{} {}", name, job), all.at(job),
                          at_most(job == "pagerank" ? 1.03 : 1.05));
  }
}

}  // namespace

void measure_kron(Suite& suite) {
  const Comparisons all = compare_jobs(suite, "kron", suite.inputs.kron(), kKronDeltas);
  score_jobs(suite, "kron", all, true);
  suite.scores.score("kron pagerank, compute: GAPBS / understudy",
                     lead(all, "pagerank", kGapbs, "compute"), at_least(2.5));
  suite.scores.score("kron bfs, compute: GAPBS / understudy", lead(all, "bfs", kGapbs, "compute"),
                     at_least(1));
  for (const char* job : {"sssp", "wcc"}) {
    suite.scores.score(fmt::format("kron {}, compute: understudy / GAPBS", job),
                       Figure{1} / lead(all, job, kGapbs, "compute"), at_most(1.5));
  }
  suite.scores.score("kron pagerank, end to end: libgrape-lite / understudy",
                     lead(all, "pagerank", kGrape, "whole"), at_least(6));
  for (const std::string job : {"pagerank", "bfs", "sssp", "wcc"}) {
    suite.scores.score(fmt::format("kron {}, end to end: GAPBS / understudy", job),
                       lead(all, job, kGapbs, "whole"), at_least(job == "pagerank" ? 3 : 1.5));
  }
}

void measure_grid(Suite& suite) {
  const Comparisons all = compare_jobs(suite, "grid", suite.inputs.grid(), kGridDeltas);
  score_jobs(suite, "grid", all, true);
  suite.scores.score("grid pagerank, compute: GAPBS / understudy",
                     lead(all, "pagerank", kGapbs, "compute"), at_least(1));
}

void measure_untuned(Suite& suite) {
  const Comparisons all = compare_jobs(suite, "untuned", suite.inputs.uniform(), {});
  score_jobs(suite, "untuned", all, false);
  suite.scores.score("untuned pagerank, compute: GAPBS / understudy",
                     lead(all, "pagerank", kGapbs, "compute"), at_least(1.2));
}

}  // namespace understudy::benchmarks
