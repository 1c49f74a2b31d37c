// An empty superstep: the compute time of many, over their number. Beside it are a round trip of 64
// bytes between bare CAF actors over the same kind of link, and an MPI allreduce of one double.
#include <fmt/core.h>

#include "benchmarks/suite/peers/debian.hpp"
#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {

void measure_superstep(Suite& suite) {
  constexpr const char* kTime = "microseconds";
  constexpr const char* kWithin = "understudy --processes 0";
  constexpr const char* kCaf = "CAF round trip over TLS";
  const int count = suite.size(10'000, 100);
  const auto empty = [&](const Words& options) {
    const Reading reading = suite.runner.understudy(
        {{"empty", fmt::format("--supersteps={}", count)}, options, SMALL_JOBS});
    if (reading.at("/supersteps") != count) throw std::runtime_error("supersteps are missing");
    return Reading{{kTime, 1e6 * reading.at("compute") / count}};
  };
  const auto round_trip = [&] {
    suite.runner.program({CAF_PEER, std::to_string(count)});
    return Reading{{kTime, 1e6 * suite.runner.printed("seconds:")[0]}};
  };
  const Comparison times =
      suite.compare_tolerance("an empty superstep", {kTime}, empty,
                              {{kWithin, [&] { return empty({"--processes=0"}); }},
                               {kCaf, round_trip},
                               mpi_allreduce(suite, MpiLink::kTcp, 1, count, kTime, 1e6),
                               mpi_allreduce(suite, MpiLink::kSharedMemory, 1, count, kTime, 1e6)});
  suite.scores.score("empty superstep / CAF round trip", times.ratio(kTolerant, kCaf, kTime),
                     at_most(1.5));
  for (const char* mpi : {kMpiOverTcp, kMpiInMemory}) {
    suite.scores.score(fmt::format("empty superstep / allreduce of {}", mpi),
                       times.ratio(kTolerant, mpi, kTime));
  }
  suite.scores.score("empty superstep in one process: microseconds", times(kWithin, kTime),
                     at_most(10));
}

}  // namespace understudy::benchmarks
