// Supersteps that do nothing, so that all their time is the barrier's.
#pragma once

#include "understudy/actor.hpp"

namespace understudy::benchmarks {

struct Empty : Actor<> {
  static constexpr const char* kName = "empty";
  static constexpr const char* kSummary = "Runs supersteps that do nothing";
  Parameter<int> supersteps{this, "supersteps", 10'000, "How many", {1}};

  void superstep(Step& step) override {
    if (step.number() + 1 == *supersteps) step.halt();
  }
};

}  // namespace understudy::benchmarks
