// A duration in floating-point seconds, and a stopwatch.
#pragma once

#include <chrono>

namespace understudy::engine {

using Seconds = std::chrono::duration<double>;

class Stopwatch {
 public:
  double seconds() const { return Seconds(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace understudy::engine
