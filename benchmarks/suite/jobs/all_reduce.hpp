// Sums an array over all workers, again and again in one superstep. Like an MPI benchmark, it times
// itself from the end of the first sums, which pay for fresh memory.
#pragma once

#include <chrono>
#include <span>
#include <vector>

#include "understudy/actor.hpp"

namespace understudy::benchmarks {

struct AllReduce : Actor<> {
  static constexpr const char* kName = "allreduce";
  static constexpr const char* kSummary = "Sums an array of doubles over all workers";
  Parameter<long> doubles{this, "doubles", 32L << 20, "Length of the array", {1}};
  Parameter<int> rounds{this, "rounds", 4, "Timed sums", {1}};
  State<double> seconds{this, "seconds"};

  // Only the ends of the array start anew, which takes no time.
  void superstep(Step& step) override {
    std::vector<double> values(*doubles, 1.0 / 3 + worker());
    const auto sum = [&](int times) {
      for (int round = 0; round < times; ++round) {
        values.front() = values.back() = worker();
        step.all_reduce(std::span(values));
      }
      return step.record([] { return now(); });
    };
    const double started = sum(1 + *rounds / 10);
    *seconds = (sum(*rounds) - started) / *rounds;
    if (values.back() != workers() * (workers() - 1) / 2.0) throw FatalError("the sum is wrong");
    step.halt();
  }

  void finish(Output& output) override { output.result("seconds", *seconds); }

  static double now() {
    const auto time = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration<double>(time).count();
  }
};

}  // namespace understudy::benchmarks
