#include "supervision/core/event_emitter.hpp"

#include <algorithm>
#include <utility>

namespace understudy::engine {
namespace {

bool is_routine(std::optional<WorkerState> state) {
  return state == WorkerState::kRunning || state == WorkerState::kWaiting;
}

WorkerState working_state(Place place) {
  return place.phase == Phase::kLoad ? WorkerState::kLoading : WorkerState::kRunning;
}

// The event stream shows no more than this in a burst.
constexpr std::uint64_t kMostSuperstepsAtOnce = 100;

}  // namespace

EventEmitter::EventEmitter(std::uint32_t workers, RootActions& actions)
    : actions_(&actions), workers_(workers), next_note_round_(workers) {}

void EventEmitter::on_started(Address address, Place place) {
  workers_[address.worker.value] = {.attempt = address.attempt};
  if (!recovery_) {
    change(address.worker, working_state(place));
    return;
  }
  recovery_->restarted.insert(address.worker);
  recovery_->catching_up.insert(address.worker);
  change(address.worker,
         recovery_->summary.global ? WorkerState::kRollingBack : WorkerState::kRecovering);
}

void EventEmitter::on_continued(Address address) {
  workers_[address.worker.value] = {.attempt = address.attempt};
  change(address.worker, WorkerState::kRunning);
}

void EventEmitter::on_began(Place place) {
  if (place.phase != Phase::kLoad) emit(event::Released{place});
}

void EventEmitter::on_reached(Place from, Place to) {
  if (to == from) return;
  if (from.phase == Phase::kCompute) {
    const std::uint64_t skipped = to.superstep - std::min(to.superstep, from.superstep + 1);
    for (std::uint64_t back = std::min(skipped, kMostSuperstepsAtOnce); back > 0; --back) {
      emit(event::Released{{Phase::kCompute, to.superstep - back}});
    }
  }
  emit(event::Released{to});
  if (from.phase == to.phase) return;
  for (WorkerId worker; worker.value < workers_.size(); worker = worker.next()) {
    const WorkerState state = workers_[worker.value].state;
    if (state == WorkerState::kWaiting || state == WorkerState::kLoading) {
      change(worker, WorkerState::kRunning);
    }
  }
}

void EventEmitter::on_progress(WorkerId worker, const Progress& progress) {
  workers_[worker.value].stats = progress.stats;
  const Position& position = progress.position;
  if (recovery_ && recovery_->catching_up.contains(worker)) {
    const bool finished = position.place.phase == Phase::kFinish && progress.waiting;
    const Round target = recovery_->target.round;
    if (!finished && std::pair(position.round, progress.waiting) < std::pair(target, true)) return;
    recovery_->catching_up.erase(worker);
    emit(event::WorkerRecovered{worker, workers_[worker.value].attempt});
  }
  const bool waits = progress.waiting && position.place.phase != Phase::kLoad;
  change(worker, waits ? WorkerState::kWaiting : working_state(position.place));
}

void EventEmitter::on_notes(WorkerId worker, const Position& position,
                            const std::vector<std::string>& notes) {
  if (position.round < next_note_round_[worker.value]) return;
  next_note_round_[worker.value] = position.round.next();
  for (const std::string& note : notes) {
    if (position.place.phase != Phase::kLoad) {
      emit(event::Note{"worker " + std::to_string(worker.value) + ", superstep " +
                           std::to_string(position.place.superstep) + ": " + note,
                       worker});
    } else if (notes_.insert(note).second) {
      emit(event::Note{note});
    }
  }
}

void EventEmitter::on_failed(WorkerId worker, const Failure& failure, const std::string& output,
                             const Position& reached, Seconds now) {
  const Worker& failed = workers_[worker.value];
  emit(event::WorkerFailed{worker, failed.attempt, failure, failed.stats, output});
  change(worker, WorkerState::kFailed);
  begin_recovery(failure.cause, reached, now).catching_up.insert(worker);
}

void EventEmitter::on_confined_restart(const Checkpoint* from) {
  if (recovery_ && !recovery_->summary.global) recover_from(from);
}

void EventEmitter::on_rollback(const Checkpoint* from, const std::string& cause,
                               const Position& reached, Seconds now) {
  begin_recovery(cause, reached, now).summary.global = true;
  recover_from(from);
}

void EventEmitter::on_dropped(WorkerId worker, const std::string& cause) {
  emit(event::WorkerDropped{worker, cause});
  workers_[worker.value].state = WorkerState::kFailed;
  if (!recovery_) return;
  recovery_->catching_up.erase(worker);
  recovery_->restarted.erase(worker);
}

void EventEmitter::on_succeeded() {
  for (WorkerId worker; worker.value < workers_.size(); worker = worker.next()) {
    const Worker& done = workers_[worker.value];
    if (done.state == WorkerState::kFailed) continue;
    change(worker, WorkerState::kDone);
    emit(event::WorkerFinished{worker, done.attempt, done.stats});
  }
}

void EventEmitter::settle(Seconds now) {
  if (!recovery_ || !recovery_->catching_up.empty()) return;
  event::RecoveryEnded summary = std::move(recovery_->summary);
  summary.workers.assign(recovery_->restarted.begin(), recovery_->restarted.end());
  summary.seconds = (now - recovery_->began).count();
  recovery_.reset();
  if (!summary.workers.empty()) emit(std::move(summary));
}

void EventEmitter::sample() {
  for (WorkerId worker; worker.value < workers_.size(); worker = worker.next()) {
    if (workers_[worker.value].attempt != Attempt(0)) emit_state(worker);
  }
}

void EventEmitter::warn_once(const std::string& topic, std::string text) {
  if (warned_of_.insert(topic).second) emit(event::Warning{std::move(text)});
}

EventEmitter::Recovery& EventEmitter::begin_recovery(const std::string& cause,
                                                     const Position& reached, Seconds now) {
  if (!recovery_) recovery_ = Recovery{{.cause = cause}, now, reached};
  return *recovery_;
}

void EventEmitter::recover_from(const Checkpoint* from) {
  event::RecoveryEnded& summary = recovery_->summary;
  summary.checkpoint = from != nullptr ? std::optional(from->header.superstep) : std::nullopt;
  const std::uint64_t target = recovery_->target.place.superstep;
  summary.replayed = target - std::min(target, summary.checkpoint.value_or(0));
}

void EventEmitter::change(WorkerId worker, WorkerState state) {
  Worker& changed = workers_[worker.value];
  changed.state = state;
  if (!is_routine(state) || !is_routine(changed.emitted)) emit_state(worker);
}

void EventEmitter::emit_state(WorkerId worker) {
  Worker& changed = workers_[worker.value];
  if (std::exchange(changed.emitted, changed.state) == changed.state) return;
  emit(event::WorkerChanged{worker, changed.attempt, changed.state});
}

}  // namespace understudy::engine
