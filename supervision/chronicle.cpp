#include "supervision/chronicle.hpp"

#include <algorithm>
#include <utility>

namespace understudy::engine {
namespace {

bool is_routine(std::optional<WorkerState> state) {
  return state == WorkerState::kRunning || state == WorkerState::kWaiting;
}

WorkerState working_state(const Cue& cue) {
  return cue.phase == Phase::kLoad ? WorkerState::kLoading : WorkerState::kRunning;
}

}  // namespace

Chronicle::Chronicle(std::uint32_t workers, RootActions& actions)
    : actions_(&actions), workers_(workers), unheard_(workers) {}

void Chronicle::on_started(Address address, const Cue& cue) {
  workers_[address.worker.value] = {.attempt = address.attempt};
  if (!recovery_) {
    change(address.worker, working_state(cue));
    return;
  }
  recovery_->again.insert(address.worker);
  recovery_->away.insert(address.worker);
  change(address.worker,
         recovery_->summary.global ? WorkerState::kRollingBack : WorkerState::kRecovering);
}

void Chronicle::on_released(const Cue& cue) {
  if (cue.phase == Phase::kLoad) return;
  tell(event::Released{place_at(cue)});
  for (WorkerId worker; worker.value < workers_.size(); worker = worker.next()) {
    const WorkerState state = workers_[worker.value].state;
    if (state == WorkerState::kWaiting || state == WorkerState::kLoading) {
      change(worker, WorkerState::kRunning);
    }
  }
}

void Chronicle::on_arrived(WorkerId worker, const Cue& cue, const RoundSummary& summary) {
  workers_[worker.value].figures = summary.figures;
  tell_notes(worker, cue, summary.notes);
  if (recovery_ && recovery_->away.contains(worker)) {
    if (cue.round < recovery_->target.round && cue.phase != Phase::kFinish) return;
    recovery_->away.erase(worker);
    tell(event::WorkerRecovered{worker, workers_[worker.value].attempt});
  }
  change(worker, cue.phase == Phase::kLoad ? WorkerState::kLoading : WorkerState::kWaiting);
}

void Chronicle::tell_notes(WorkerId worker, const Cue& cue, const std::vector<std::string>& notes) {
  if (cue.round < unheard_[worker.value]) return;
  unheard_[worker.value] = cue.round.next();
  for (const std::string& note : notes) {
    if (cue.phase != Phase::kLoad) {
      tell(event::Note{"worker " + std::to_string(worker.value) + ", superstep " +
                           std::to_string(cue.superstep) + ": " + note,
                       worker});
    } else if (notes_.insert(note).second) {
      tell(event::Note{note});
    }
  }
}

void Chronicle::on_failed(WorkerId worker, const Failure& failure, const std::string& output,
                          const Cue& cue, Seconds now) {
  const Worker& failed = workers_[worker.value];
  tell(event::WorkerFailed{worker, failed.attempt, failure, failed.figures, output});
  change(worker, WorkerState::kFailed);
  begin_recovery(failure.cause, cue, now).away.insert(worker);
}

void Chronicle::on_confined_restart(const Checkpoint* from) {
  if (recovery_ && !recovery_->summary.global) recover_from(from);
}

void Chronicle::on_rollback(const Checkpoint* from, const std::string& cause, const Cue& cue,
                            Seconds now) {
  begin_recovery(cause, cue, now).summary.global = true;
  recover_from(from);
}

void Chronicle::on_dropped(WorkerId worker, const std::string& cause) {
  tell(event::WorkerDropped{worker, cause});
  workers_[worker.value].state = WorkerState::kFailed;
  if (!recovery_) return;
  recovery_->away.erase(worker);
  recovery_->again.erase(worker);
}

void Chronicle::on_succeeded() {
  for (WorkerId worker; worker.value < workers_.size(); worker = worker.next()) {
    const Worker& done = workers_[worker.value];
    if (done.state == WorkerState::kFailed) continue;
    change(worker, WorkerState::kDone);
    tell(event::WorkerFinished{worker, done.attempt, done.figures});
  }
}

void Chronicle::settle(Seconds now) {
  if (!recovery_ || !recovery_->away.empty()) return;
  event::RecoveryEnded summary = std::move(recovery_->summary);
  summary.workers.assign(recovery_->again.begin(), recovery_->again.end());
  summary.seconds = (now - recovery_->began).count();
  recovery_.reset();
  if (!summary.workers.empty()) tell(std::move(summary));
}

void Chronicle::sample() {
  for (WorkerId worker; worker.value < workers_.size(); worker = worker.next()) {
    if (workers_[worker.value].attempt != Attempt(0)) tell_state(worker);
  }
}

void Chronicle::warn_once(const std::string& topic, std::string text) {
  if (warned_of_.insert(topic).second) tell(event::Warning{std::move(text)});
}

Chronicle::Recovery& Chronicle::begin_recovery(const std::string& cause, const Cue& cue,
                                               Seconds now) {
  if (!recovery_) recovery_ = Recovery{{.cause = cause}, now, cue};
  return *recovery_;
}

void Chronicle::recover_from(const Checkpoint* from) {
  event::RecoveryEnded& summary = recovery_->summary;
  summary.checkpoint = from != nullptr ? std::optional(from->cue.superstep) : std::nullopt;
  const std::uint64_t target = recovery_->target.superstep;
  summary.replayed = target - std::min(target, summary.checkpoint.value_or(0));
}

void Chronicle::change(WorkerId worker, WorkerState state) {
  Worker& changed = workers_[worker.value];
  changed.state = state;
  if (!is_routine(state) || !is_routine(changed.told)) tell_state(worker);
}

void Chronicle::tell_state(WorkerId worker) {
  Worker& changed = workers_[worker.value];
  if (std::exchange(changed.told, changed.state) == changed.state) return;
  tell(event::WorkerChanged{worker, changed.attempt, changed.state});
}

}  // namespace understudy::engine
