#include "supervision/tree/status_sampler.hpp"

#include <algorithm>

namespace understudy::engine {
namespace {

// After the first few barriers, the gap between timings is a fraction of the elapsed time.
constexpr std::size_t kFirstBarriers = 64;
constexpr std::size_t kFinestShare = 256;
constexpr std::size_t kCoarsestShare = 4;
constexpr std::size_t kShareTimesWorkers = 2048;
constexpr Seconds kLeastGap{0.01};

}  // namespace

void StatusSampler::on_health(const node::Health& health, Seconds now) {
  for (const node::WorkerHealth& worker : health.workers)
    heard_.at(worker.worker.value) = {worker, now};
}

bool StatusSampler::timings_due(const Event& event, Seconds now) {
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

event::Timings StatusSampler::timings() const {
  event::Timings timings{place()};
  for (WorkerId worker; worker.value < heard_.size(); worker = worker.next()) {
    timings.workers.push_back(coordinator_->emitter().progress_of(worker));
  }
  return timings;
}

event::StatusSample StatusSampler::status_sample(Seconds now) const {
  event::StatusSample status_sample{place()};
  for (WorkerId worker; worker.value < heard_.size(); worker = worker.next()) {
    event::StatusSample::Worker& one = status_sample.workers.emplace_back();
    one = {coordinator_->emitter().progress_of(worker), status_sample.place.superstep,
           coordinator_->awaits(worker)};
    const std::optional<LastHealth>& heard = heard_[worker.value];
    if (!heard) continue;
    one.silent_seconds = heard->health.silent_seconds + (now - heard->at).count();
    if (heard->health.process_bytes != 0) {
      one.progress.stats.process_bytes = heard->health.process_bytes;
    }
    if (one.progress.state == WorkerState::kRecovering) one.superstep = heard->health.superstep;
  }
  return status_sample;
}

}  // namespace understudy::engine
