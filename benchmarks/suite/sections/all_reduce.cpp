// The sum of an array of 256 MB over the workers, against MPI_Allreduce on the faster of its links.
// Both time four sums after an untimed one, which pays for fresh memory.
#include <fmt/core.h>

#include "benchmarks/suite/peers/debian.hpp"
#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {

void measure_all_reduce(Suite& suite) {
  constexpr const char* kTime = "seconds a sum";
  constexpr int kRounds = 4;
  const long doubles = suite.size(32L << 20, 1L << 18);
  const Words job{"allreduce", fmt::format("--doubles={}", doubles),
                  fmt::format("--rounds={}", kRounds)};
  const Comparison times = suite.compare_tolerance(
      fmt::format("an all-reduce of {} MB", doubles * sizeof(double) >> 20), {kTime},
      [&](const Words& options) {
        return Reading{
            {kTime, suite.runner.understudy({job, options, SMALL_JOBS}).at("/result/seconds")}};
      },
      {mpi_allreduce(suite, {MpiLink::kTcp}, doubles, kRounds, kTime, 1),
       mpi_allreduce(suite, {MpiLink::kSharedMemory}, doubles, kRounds, kTime, 1)});
  const char* mpi =
      times.ratio(kMpiOverTcp, kMpiInMemory, kTime).value < 1 ? kMpiOverTcp : kMpiInMemory;
  suite.scores.score("all-reduce: understudy --recovery off / Open MPI",
                     times.ratio(kBare, mpi, kTime));
  suite.scores.score("all-reduce: understudy / Open MPI", times.ratio(kTolerant, mpi, kTime),
                     at_most(1.5));
}

}  // namespace understudy::benchmarks
