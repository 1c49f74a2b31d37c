// Sums one large array over all workers, again and again. Like an MPI benchmark, it times itself
// from the end of a first sum, which only pays for fresh memory.
#pragma once

#include <chrono>
#include <numeric>
#include <vector>

#include "understudy/actor.hpp"

namespace understudy::benchmarks {

struct AllReduce : Actor<> {
  static constexpr const char* kName = "allreduce";
  static constexpr const char* kSummary = "Sums an array of doubles over all workers";
  Parameter<long> doubles{this, "doubles", 32L << 20, "Length of the array", {1}};
  Parameter<int> rounds{this, "rounds", 4, "Timed sums", {1}};
  State<double> started{this, "started"}, ended{this, "ended"};
  ArraySum<double> total{this, "total"};
  std::vector<double> own;

  void prepare() override {
    own.resize(*doubles);
    std::iota(own.begin(), own.end(), static_cast<double>(worker()));
  }

  void superstep(Step& step) override {
    if (step.number() == 1) *started = step.record([] { return now(); });
    if (step.number() <= *rounds) return total.add(own);
    *ended = step.record([] { return now(); });
    check();
    step.halt();
  }

  void finish(Output& output) override { output.result("seconds", (*ended - *started) / *rounds); }

  void check() const {
    const double offset = workers() * (workers() - 1) / 2.0;
    bool right = (*total).size() == own.size();
    for (std::size_t at = 0; right && at < own.size(); ++at) {
      right = (*total)[at] == static_cast<double>(at) * workers() + offset;
    }
    if (!right) throw FatalError("the sum is wrong");
  }

  static double now() {
    const auto time = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration<double>(time).count();
  }
};

}  // namespace understudy::benchmarks
