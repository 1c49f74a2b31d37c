// PageRank as two vertex programs, with and without fault tolerance: the example, which calls
// `send_along_edges`, and `flood`, which sends a message along every edge.
#include <fmt/core.h>

#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {
namespace {

constexpr int kFloodRounds = 5;

void compare_program(Suite& suite, const std::string& name, Graph& graph, int rounds, Run run) {
  const Comparison times = suite.compare_tolerance(
      fmt::format("{}, {} rounds; seconds", name, rounds), kTimes, [&](const Words& options) {
        run.options = options;
        return graph.run(suite.runner, {"pagerank", rounds}, run);
      });
  suite.score_tolerance(name, times, false);
}

}  // namespace

void measure_vertex_programs(Suite& suite) {
  const Run example{.program = VERTEX_PAGERANK};
  compare_program(suite, "kron vertex_pagerank", suite.inputs.kron(), GraphJob().rounds, example);
  compare_program(suite, "grid vertex_pagerank", suite.inputs.grid(), GraphJob().rounds, example);
  compare_program(suite, "kron, a message along every edge", suite.inputs.kron(), kFloodRounds,
                  {.job = {"flood"}, .program = SMALL_JOBS});
}

}  // namespace understudy::benchmarks
