// PageRank as two vertex programs, with and without fault tolerance: the example, which calls
// `send_along_edges`, and `flood`, which sends a message along every edge.
#include <fmt/core.h>

#include "benchmarks/suite/peers/graph_peers.hpp"
#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {
namespace {

constexpr int kFloodRounds = 5;

Comparison compare_program(Suite& suite, const std::string& name, Graph& graph, const GraphJob& job,
                           Run run, Target cost, const std::vector<Contender>& peers = {}) {
  Comparison times = suite.compare_tolerance(
      fmt::format("{}, {} rounds; seconds", name, job.rounds), kTimes,
      [&](const Words& options) {
        run.options = options;
        return graph.run(suite.runner, job, run);
      },
      peers);
  suite.score_tolerance(name, times, cost, {});
  return times;
}

void compare_example(Suite& suite, const std::string& name, Graph& graph) {
  GraphPeers peers(suite, graph);
  const Comparison times = compare_program(suite, name, graph, {}, {.program = VERTEX_PAGERANK}, {},
                                           {peers.grape_computing({})});
  suite.scores.score(name + ", compute: libgrape-lite / understudy",
                     times.ratio(kGrape, kTolerant, "compute"));
}

}  // namespace

void measure_vertex_programs(Suite& suite) {
  compare_example(suite, "kron vertex_pagerank", suite.inputs.kron());
  compare_example(suite, "grid vertex_pagerank", suite.inputs.grid());
  compare_program(suite, "kron, a message along every edge", suite.inputs.kron(),
                  {"pagerank", kFloodRounds}, {.job = {"flood"}, .program = SMALL_JOBS},
                  at_most(1.15));
}

}  // namespace understudy::benchmarks
