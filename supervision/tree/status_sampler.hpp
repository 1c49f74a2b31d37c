// Samples the coordinator for the events that are only displayed: timings and the live status.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "supervision/core/coordinator.hpp"

namespace understudy::engine {

class StatusSampler {
 public:
  StatusSampler(const Coordinator& coordinator, std::uint32_t workers)
      : coordinator_(&coordinator), heard_(workers) {}

  void on_health(const node::Health& health, Seconds now);

  void on_event(const Event& event);

  /// The timings and gauges that the events so far call for. Their count grows with the logarithm
  /// of the run's time.
  std::vector<Event> take_due(Seconds now);
  /// Both, at the end of the run.
  std::vector<Event> take_last() const;

  event::StatusSample status_sample(Seconds now) const;

 private:
  struct LastHealth {
    node::WorkerHealth health;
    Seconds at;
  };

  enum class Need : std::uint8_t { kNone, kIfSpaced, kNow };

  Place place() const { return coordinator_->position().place; }
  event::Timings timings() const;
  void add_gauges(std::vector<Event>& events) const;

  const Coordinator* coordinator_;
  std::vector<std::optional<LastHealth>> heard_;
  Need need_ = Need::kNone;
  Round last_round_;
  Seconds last_timings_{0};
  Seconds last_gauges_{0};
  std::uint64_t timings_ = 0;
};

}  // namespace understudy::engine
