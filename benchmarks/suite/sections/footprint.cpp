// The peak memory of all processes together in each graph job, mapped input aside. These are runs
// of their own, since measuring memory slows them down.
#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {

void measure_footprint(Suite& suite) {
  Graph& graph = suite.inputs.kron();
  std::vector<Contender> jobs;
  for (const std::string& job : suite.settings.jobs) {
    jobs.push_back({job, [&] { return graph.run(suite.runner, {job}, {.measure_memory = true}); }});
  }
  const Comparison peaks =
      suite.scores.compare("kron: memory of all processes", {"peak MB"}, jobs, 1);
  const Figure million_edges{static_cast<double>(graph.plain().edges()) / 1e6};
  for (const std::string& job : suite.settings.jobs) {
    suite.scores.score("kron " + job + ": peak bytes an edge",
                       peaks(job, "peak MB") / million_edges, at_most(job == "sssp" ? 30 : 28));
  }
}

}  // namespace understudy::benchmarks
