// What a long run must not use up: CPU time while a worker waits, and memory as collectives add up.
#include <fmt/core.h>

#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {
namespace {

void measure_idle_worker(Suite& suite) {
  constexpr const char* kShare = "% of a core";
  const Run run{{"idle", suite.settings.small ? "--seconds=0.05" : "--seconds=2"},
                {"--workers=2", "--processes=2"},
                SMALL_JOBS};
  const auto wait = [&] {
    return Reading{{kShare, 100 * suite.runner.understudy(run).at("/result/share")}};
  };
  const Comparison shares = suite.compare("a process that waits", {kShare}, {{kTolerant, wait}});
  suite.scores.score("% of a core for a process that waits", shares(kTolerant, kShare), at_most(1));
}

// All are in one superstep, so no checkpoint can shorten the log.
void measure_many_collectives(Suite& suite) {
  constexpr const char* kPeak = "peak MB";
  const auto contender = [&](const char* name, int count) {
    const Run run{.job = {"allreduce", "--doubles=1", fmt::format("--rounds={}", count)},
                  .program = SMALL_JOBS,
                  .measure_memory = true};
    return Contender{name, [&suite, run] { return suite.runner.understudy(run); }};
  };
  const int fewer = suite.size(1'000'000, 1000);
  const Comparison peaks =
      suite.scores.compare(fmt::format("memory over {} collectives", fewer), {kPeak},
                           {contender("once", fewer), contender("tenfold", 10 * fewer)}, 1);
  suite.scores.score("memory for ten times the collectives", peaks.ratio("tenfold", "once", kPeak),
                     at_most(1.1));
}

}  // namespace

void measure_waiting(Suite& suite) {
  measure_idle_worker(suite);
  measure_many_collectives(suite);
}

}  // namespace understudy::benchmarks
