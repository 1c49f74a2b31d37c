// Simulated time: what is to happen, and when.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <utility>

namespace understudy::engine::simulation {

using Microseconds = std::uint64_t;

class Agenda {
 public:
  using Step = std::function<void()>;

  Microseconds now() const { return now_; }
  bool empty() const { return steps_.empty(); }

  /// Steps of equal time keep their order.
  void at(Microseconds time, Step step) { steps_.emplace(time, std::move(step)); }
  void after(Microseconds delay, Step step) { at(now_ + delay, std::move(step)); }

  void run_next() {
    const auto next = steps_.extract(steps_.begin());
    now_ = next.key();
    next.mapped()();
  }

 private:
  Microseconds now_ = 0;
  std::multimap<Microseconds, Step> steps_;
};

}  // namespace understudy::engine::simulation
