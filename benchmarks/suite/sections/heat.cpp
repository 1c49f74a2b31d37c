// Heat on a grid of 512 MB, against the memory's bandwidth. A cell's update counts as 16 bytes:
// one double read and one written. The bandwidth is counted likewise, and is the better of two
// loops over as many doubles on as many threads: a copy, and an update in place.
#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <thread>

#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {
namespace {

constexpr double kGigabytesACell = 16e-9;
constexpr const char* kRate = "GB a second";
constexpr const char* kCopy = "a copy";
constexpr const char* kUpdate = "an update in place";

void copy(double* from, std::size_t count, double* to) {
  std::memcpy(to, from, count * sizeof *to);
}

void update(double* cells, std::size_t count, double* /*to*/) {
  for (std::size_t at = 0; at < count; ++at) cells[at] += 1;
}

// The best of several passes, in huge pages as the job's arrays are.
Reading bandwidth(void (*loop)(double*, std::size_t, double*), std::size_t cells, int threads) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  constexpr int kPasses = 6;
  const std::size_t bytes = (2 * cells * sizeof(double) / kHugePage + 1) * kHugePage;
  const std::unique_ptr<double, void (*)(void*)> memory(
      static_cast<double*>(std::aligned_alloc(kHugePage, bytes)), std::free);
  if (!memory) throw std::bad_alloc();
  ::madvise(memory.get(), bytes, MADV_HUGEPAGE);
  std::fill_n(memory.get(), cells, 1);

  const std::size_t share = cells / threads;
  Samples seconds;
  for (int pass = 0; pass < kPasses; ++pass) {
    const Stopwatch stopwatch;
    std::vector<std::jthread> running(threads);
    for (int thread = 0; thread < threads; ++thread) {
      double* first = memory.get() + thread * share;
      running[thread] = std::jthread(loop, first, share, first + cells);
    }
    running.clear();
    seconds.add(stopwatch.seconds());
  }
  return {{kRate, kGigabytesACell * static_cast<double>(share * threads) / seconds.least()}};
}

}  // namespace

void measure_heat(Suite& suite) {
  const auto size = suite.size<std::size_t>(8192, 128);
  const auto sweeps = suite.size<std::size_t>(60, 20);
  const Words job{"heat", fmt::format("--size={}", size), fmt::format("--iterations={}", sweeps)};
  const auto heat = [&](const Words& options) {
    Reading reading =
        suite.runner.understudy({.job = job, .options = options, .result = "field.npy"});
    check_field(suite.runner.file("field.npy"), size, sweeps);
    reading[kRate] =
        kGigabytesACell * static_cast<double>(size * size * sweeps) / reading["compute"];
    return reading;
  };
  const Comparison times = suite.compare_tolerance(
      fmt::format("heat: {0} by {0} cells, {1} sweeps; seconds", size, sweeps),
      Words{kRate} + kTimes, heat,
      {{kCopy, [&] { return bandwidth(copy, size * size, suite.runner.cores()); }},
       {kUpdate, [&] { return bandwidth(update, size * size, suite.runner.cores()); }}});
  const Figure best{std::max(times(kCopy, kRate).value, times(kUpdate, kRate).value)};
  suite.scores.score("heat: share of the memory's bandwidth", times(kTolerant, kRate) / best,
                     at_least(0.9));
  suite.score_tolerance("heat", times);
}

}  // namespace understudy::benchmarks
