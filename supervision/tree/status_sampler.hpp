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

  /// Whether the timeline needs the workers' figures after this event. Their count grows with the
  /// logarithm of the run's time.
  bool timings_due(const Event& event, Seconds now);
  event::Timings timings() const;

  event::StatusSample status_sample(Seconds now) const;

 private:
  struct LastHealth {
    node::WorkerHealth health;
    Seconds at;
  };

  Place place() const { return place_at(coordinator_->header()); }

  const Coordinator* coordinator_;
  std::vector<std::optional<LastHealth>> heard_;
  Seconds last_timings_{0};
  std::uint64_t timings_ = 0;
};

}  // namespace understudy::engine
