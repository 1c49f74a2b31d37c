// What the registry, the record, --trace and --metrics add to a whole run of PageRank.
#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {

void measure_watching(Suite& suite) {
  Graph& graph = suite.inputs.kron();
  const auto way = [&](const char* name, const Run& run) {
    return Contender{name, [&suite, &graph, run] { return graph.run(suite.runner, {}, run); }};
  };
  std::vector<Contender> ways{
      way("--no-registry", {.options = {"--no-registry"}}), way("by default", {}),
      way("--name, --cache, --trace, --metrics",
          {.options = {"--name=benchmark", "--cache", "--trace=/dev/null", "--metrics=0"}})};
  if (!suite.settings.baseline.empty()) {
    ways.insert(ways.begin(), way("baseline", {.program = suite.settings.baseline}));
  }
  const Comparison times = suite.compare("kron pagerank, watched; seconds", {"whole"}, ways);
  for (const Contender& other : std::span(ways).subspan(1)) {
    suite.scores.score("end to end: " + other.name + " / " + ways[0].name,
                       times.ratio(other.name, ways[0].name, "whole"));
  }
}

}  // namespace understudy::benchmarks
