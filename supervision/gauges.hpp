// Reads the coordinator for the events that only show a run: its timings and its pulse.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "supervision/coordinator.hpp"

namespace understudy::engine {

class Gauges {
 public:
  Gauges(const Coordinator& coordinator, std::uint32_t workers)
      : coordinator_(&coordinator), heard_(workers) {}

  void on_health(const node::Health& health, Seconds now);

  /// Whether the timeline needs the workers' figures after this event. Their count grows with the
  /// logarithm of the run's time.
  bool timings_due(const Event& event, Seconds now);
  event::Timings timings() const;

  event::Pulse pulse(Seconds now) const;

 private:
  struct Heard {
    node::Vitals vitals;
    Seconds at;
  };

  Place place() const { return place_at(coordinator_->cue()); }

  const Coordinator* coordinator_;
  std::vector<std::optional<Heard>> heard_;
  Seconds last_timings_{0};
  std::uint64_t timings_ = 0;
};

}  // namespace understudy::engine
