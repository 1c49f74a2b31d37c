#include "supervision/tree/status_sampler.hpp"

#include <algorithm>

namespace understudy::engine {
namespace {

// After the first few, the gap between timings is a fraction of the elapsed time.
constexpr std::size_t kFirstTimings = 64;
constexpr std::size_t kFinestShare = 256;
constexpr std::size_t kCoarsestShare = 4;
constexpr std::size_t kShareTimesWorkers = 2048;
constexpr Seconds kLeastGap{0.01};
constexpr Seconds kLeastGaugeGap{1};

}  // namespace

void StatusSampler::on_health(const node::Health& health, Seconds now) {
  for (const node::WorkerHealth& worker : health.workers)
    heard_.at(worker.worker.value) = {worker, now};
}

void StatusSampler::on_event(const Event& event) {
  const auto* released = std::get_if<event::Released>(&event);
  if (std::holds_alternative<event::RecoveryEnded>(event) ||
      (released != nullptr && released->place.phase == Phase::kFinish)) {
    need_ = Need::kNow;
  }
}

std::vector<Event> StatusSampler::take_due(Seconds now) {
  // A long superstep moves on by its collectives.
  const Position& position = coordinator_->position();
  if (position.place.phase != Phase::kLoad &&
      std::exchange(last_round_, position.round) != position.round) {
    need_ = std::max(need_, Need::kIfSpaced);
  }
  const std::size_t share =
      std::clamp(kShareTimesWorkers / heard_.size(), kCoarsestShare, kFinestShare);
  const bool early = timings_ < std::min(kFirstTimings, share);
  const bool spaced = now - last_timings_ >= std::max(kLeastGap, now / share);
  const Need need = std::exchange(need_, Need::kNone);
  if (need == Need::kNone || (need == Need::kIfSpaced && !early && !spaced)) return {};
  ++timings_;
  last_timings_ = now;
  std::vector<Event> events{timings()};
  if (now - last_gauges_ >= std::max(kLeastGaugeGap, now / kCoarsestShare)) {
    last_gauges_ = now;
    add_gauges(events);
  }
  return events;
}

std::vector<Event> StatusSampler::take_last() const {
  std::vector<Event> events{timings()};
  add_gauges(events);
  return events;
}

void StatusSampler::add_gauges(std::vector<Event>& events) const {
  event::Gauges gauges;
  for (WorkerId worker; worker.value < heard_.size(); worker = worker.next()) {
    gauges.series.merge(coordinator_->emitter().progress_of(worker).stats.gauges);
  }
  if (!gauges.series.empty()) events.emplace_back(std::move(gauges));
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
