// Latency: an all-reduce of one double and an empty superstep, each as the time of many over their
// number, against MPI_Allreduce of one double.
#include <fmt/core.h>

#include "benchmarks/suite/peers/debian.hpp"
#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {
namespace {

constexpr const char* kMicroseconds = "microseconds";

Reading sum_one_double(Suite& suite, int count, const Words& options) {
  const Words job{"allreduce", "--doubles=1", fmt::format("--rounds={}", count)};
  return {{kMicroseconds,
           1e6 * suite.runner.understudy({job, options, SMALL_JOBS}).at("/result/seconds")}};
}

void measure_on_one_host(Suite& suite) {
  const int count = suite.size(200'000, 100);
  const auto empty = [&] {
    const Reading reading =
        suite.runner.understudy({{"empty", fmt::format("--supersteps={}", count)}, {}, SMALL_JOBS});
    if (reading.at("/supersteps") != count) throw std::runtime_error("supersteps are missing");
    return Reading{{kMicroseconds, 1e6 * reading.at("compute") / count}};
  };
  const Comparison times =
      suite.compare("latency on one host", {kMicroseconds},
                    {{"all_reduce", [&] { return sum_one_double(suite, count, {}); }},
                     {"empty superstep", empty},
                     mpi_allreduce(suite, {MpiLink::kSharedMemory}, 1, count, kMicroseconds, 1e6)});
  suite.scores.score("all-reduce of one double / Open MPI",
                     times.ratio("all_reduce", kMpiInMemory, kMicroseconds), at_most(4));
  suite.scores.score("empty superstep / Open MPI's all-reduce",
                     times.ratio("empty superstep", kMpiInMemory, kMicroseconds), at_most(15));
}

void measure_oversubscribed(Suite& suite) {
  const int count = suite.size(20'000, 100);
  const int workers = 4 * suite.runner.cores();
  const Words layout{fmt::format("--workers={}", workers), fmt::format("--processes={}", workers)};
  const Comparison times = suite.compare(
      "latency with four processes on each core", {kMicroseconds},
      {{kTolerant, [&] { return sum_one_double(suite, count, layout); }},
       mpi_allreduce(suite, {MpiLink::kSharedMemory, workers}, 1, count, kMicroseconds, 1e6)});
  suite.scores.score("all-reduce of one double, four processes on each core / Open MPI",
                     times.ratio(kTolerant, kMpiInMemory, kMicroseconds), at_most(1));
}

// Both nodes are on this host, and the shell stands in for ssh.
void measure_between_nodes(Suite& suite) {
  const int count = suite.size(10'000, 100);
  const Words layout{"--workers=2", "--processes=1", "--hosts=localhost,127.0.0.1",
                     "--ssh=sh -c 'eval \"$2\"' sh"};
  const Comparison times =
      suite.compare("latency between two nodes", {kMicroseconds},
                    {{kTolerant, [&] { return sum_one_double(suite, count, layout); }},
                     mpi_allreduce(suite, {MpiLink::kTcp, 2}, 1, count, kMicroseconds, 1e6)});
  suite.scores.score("all-reduce of one double between two nodes / Open MPI over TCP",
                     times.ratio(kTolerant, kMpiOverTcp, kMicroseconds), at_most(2));
}

}  // namespace

void measure_superstep(Suite& suite) {
  measure_on_one_host(suite);
  measure_oversubscribed(suite);
  measure_between_nodes(suite);
}

}  // namespace understudy::benchmarks
