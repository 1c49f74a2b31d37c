// Worker 0 sleeps, and worker 1 measures its whole process while it waits in a collective.
#pragma once

#include <chrono>
#include <ctime>
#include <thread>

#include "understudy/actor.hpp"

namespace understudy::benchmarks {

struct Idle : Actor<> {
  static constexpr const char* kName = "idle";
  static constexpr const char* kSummary = "Measures the CPU time of a worker that waits";
  Parameter<double> seconds{this, "seconds", 2, "How long it waits", {0.001, 3600}};
  State<double> share{this, "share"};

  void superstep(Step& step) override {
    const auto cpu_seconds = [&] {
      return step.record([] { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; });
    };
    step.sync();
    const double before = cpu_seconds();
    if (worker() == 0) std::this_thread::sleep_for(std::chrono::duration<double>(*seconds));
    step.sync();
    *share = (cpu_seconds() - before) / *seconds;
    step.halt();
  }

  void finish(Output& output) override {
    if (worker() == 1) output.result("share", *share);
  }
};

}  // namespace understudy::benchmarks
