#include "benchmarks/suite/suite.hpp"

#include <utility>

namespace understudy::benchmarks {

Suite::Suite(Settings given)
    : settings(std::move(given)),
      runner(settings.data, settings.program, settings.cores, size(1UL << 30U, 0UL)),
      inputs(settings.data, settings.small) {}

Comparison Suite::compare_tolerance(const std::string& title, const Words& columns,
                                    const std::function<Reading(const Words&)>& run,
                                    const std::vector<Contender>& peers) {
  std::vector<Contender> contenders{{kTolerant, [&] { return run({}); }},
                                    {kBare, [&] { return run({"--recovery=off"}); }}};
  contenders.insert(contenders.end(), peers.begin(), peers.end());
  return compare(title, columns, contenders);
}

void Suite::score_tolerance(const std::string& what, const Comparison& times, Target compute,
                            Target whole) {
  scores.score(what + ", compute: fault tolerance on / off",
               times.ratio(kTolerant, kBare, "compute"), compute);
  scores.score(what + ", end to end: fault tolerance on / off",
               times.ratio(kTolerant, kBare, "whole"), whole);
}

}  // namespace understudy::benchmarks
