#include "supervision/gauges.hpp"

#include <algorithm>

namespace understudy::engine {
namespace {

// After the first few barriers, timings are a share of the time so far apart.
constexpr std::size_t kFirstBarriers = 64;
constexpr std::size_t kFinestShare = 256;
constexpr std::size_t kCoarsestShare = 4;
constexpr std::size_t kShareTimesWorkers = 2048;
constexpr Seconds kLeastGap{0.01};

}  // namespace

void Gauges::on_health(const node::Health& health, Seconds now) {
  for (const node::Vitals& vitals : health.workers) heard_.at(vitals.worker.value) = {vitals, now};
}

bool Gauges::timings_due(const Event& event, Seconds now) {
  if (const auto* released = std::get_if<event::Released>(&event)) {
    const std::size_t share =
        std::clamp(kShareTimesWorkers / heard_.size(), kCoarsestShare, kFinestShare);
    const bool early = timings_ < std::min(kFirstBarriers, share);
    const bool spaced = now - last_timings_ >= std::max(kLeastGap, now / share);
    if (!early && !spaced && released->place.phase != Phase::kFinish) return false;
  } else if (!std::holds_alternative<event::RecoveryEnded>(event)) {
    return false;
  }
  ++timings_;
  last_timings_ = now;
  return true;
}

event::Timings Gauges::timings() const {
  event::Timings timings{place()};
  for (WorkerId worker; worker.value < heard_.size(); worker = worker.next()) {
    timings.workers.push_back(coordinator_->chronicle().standing_of(worker));
  }
  return timings;
}

event::Pulse Gauges::pulse(Seconds now) const {
  event::Pulse pulse{place()};
  for (WorkerId worker; worker.value < heard_.size(); worker = worker.next()) {
    event::Pulse::Worker& one = pulse.workers.emplace_back();
    one = {coordinator_->chronicle().standing_of(worker), pulse.place.superstep,
           coordinator_->awaits(worker)};
    const std::optional<Heard>& heard = heard_[worker.value];
    if (!heard) continue;
    one.silent_seconds = heard->vitals.silent_seconds + (now - heard->at).count();
    if (heard->vitals.process_bytes != 0) {
      one.standing.figures.process_bytes = heard->vitals.process_bytes;
    }
    if (one.standing.state == WorkerState::kRecovering) one.superstep = heard->vitals.superstep;
  }
  return pulse;
}

}  // namespace understudy::engine
