// Jobs for the tests of `run` and `check`.
#pragma once

#include <unistd.h>

#include <array>
#include <cstdint>
#include <string>

#include "understudy/actor.hpp"

namespace understudy::testing {

inline bool has(const std::string& text, const char* part) {
  return text.find(part) != std::string::npos;
}

/// In each superstep, every worker passes its own number plus one to the next, which adds it up.
struct Ring : Actor<std::int64_t> {
  Parameter<int> rounds{this, "rounds", 4, "Messages that each worker sends"};
  Parameter<bool> pid{this, "pid", false, "Report the process"};
  State<std::int64_t> total{this, "total"};
  Counter sent{this, "sent"};

  void superstep(Step& step) override {
    for (const std::int64_t number : inbox()) *total += number;
    if (step.number() == *rounds) return step.halt();
    send((worker() + 1) % workers(), worker() + 1);
    sent.add(1);
  }

  void finish(Output& output) override {
    const std::array<std::int64_t, 1> ids{worker()};
    const std::array<std::int64_t, 1> totals{*total};
    output.write("total", ids, totals);
    output.result("first", static_cast<double>(*total));
    if (*pid) output.result("pid", ::getpid());
  }
};

/// The same job, as one that `main` serves.
struct ServedRing : Ring {};

}  // namespace understudy::testing
