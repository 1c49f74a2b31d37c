// PageRank on uniform graphs, with ten times the edges and vertices, and with ten times the
// supersteps. Memory is the peak of all processes together, in runs of its own.
#include <fmt/core.h>

#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {
namespace {

struct Size {
  Graph* graph;
  int rounds;
};

Comparison compare_sizes(Suite& suite, const std::string& what, Size once, Size tenfold,
                         bool measure_memory) {
  const auto contender = [&](const char* name, Size size) {
    return Contender{name, [&suite, size, measure_memory] {
                       return size.graph->run(suite.runner, {"pagerank", size.rounds},
                                              {.measure_memory = measure_memory});
                     }};
  };
  return suite.scores.compare(
      fmt::format("{}, from {} edges and {} rounds{}", what, once.graph->plain().edges(),
                  once.rounds, measure_memory ? "" : "; seconds"),
      measure_memory ? Words{"peak MB"} : kTimes,
      {contender("once", once), contender("ten times", tenfold)},
      measure_memory ? 1 : suite.settings.turns);
}

void grow(Suite& suite, const std::string& what, Size once, Size tenfold, double most_memory) {
  const Comparison times = compare_sizes(suite, what, once, tenfold, false);
  const Comparison peaks = compare_sizes(suite, what, once, tenfold, true);
  suite.scores.score(what + ": times the compute", times.ratio("ten times", "once", "compute"),
                     at_most(13));
  suite.scores.score(what + ": times the time end to end",
                     times.ratio("ten times", "once", "whole"), at_most(13));
  suite.scores.score(what + ": times the memory", peaks.ratio("ten times", "once", "peak MB"),
                     at_most(most_memory));
}

}  // namespace

// Memory is in proportion, or flat, if it is within a tenth of that.
void measure_growth(Suite& suite) {
  Graph* tenth = &suite.inputs.tenth();
  const int usual = GraphJob().rounds;
  grow(suite, "ten times the edges", {tenth, usual}, {&suite.inputs.uniform(), usual}, 11);
  const int rounds = suite.size(200, 5);
  grow(suite, "ten times the supersteps", {tenth, rounds}, {tenth, 10 * rounds}, 1.1);
}

}  // namespace understudy::benchmarks
