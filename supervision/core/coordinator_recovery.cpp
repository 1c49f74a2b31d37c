// How the coordinator recovers, in order of preference: confined replay, a rollback of every worker
// to the newest intact checkpoint, or a restart from the input.

#include <algorithm>
#include <utility>

#include "supervision/core/coordinator.hpp"

namespace understudy::engine {

void Coordinator::lose(WorkerId worker, const Failure& failure, const std::string& output,
                       Seconds now) {
  Worker& lost = workers_[worker.value];
  if (ending() || lost.status == Status::kLeftOut) return;
  const bool was_live = std::exchange(lost.status, Status::kLost) == Status::kLive;
  if (!was_live) return;
  // The arrival is cancelled, since the next attempt needs what peers retain for this round. Its
  // digest stays in the history.
  if (lost.arrival) ++awaited_;
  lost.arrival.reset();
  lost.start.reset();
  repeated_for_final_ = false;  // The failure may cost the checkpoint that the repetition was for.
  tracker_.abandon();
  emitter_.on_failed(worker, failure, output, header(), now);
  // Whatever asked the run to stop is likely to be what is ending its processes.
  if (stopping()) abort();
}

void Coordinator::restart(WorkerId worker, bool everyone) {
  Status& status = workers_[worker.value].status;
  if (status != Status::kLost) return;
  status = Status::kDue;
  if (everyone && !rollback_)
    rollback_ = "worker " + std::to_string(worker.value) + " keeps failing";
}

void Coordinator::drop(WorkerId worker, const std::string& cause) {
  if (std::exchange(workers_[worker.value].status, Status::kLeftOut) == Status::kLost) --awaited_;
  AttemptTable attempt_table = *attempt_table_;
  attempt_table[worker.value] = kDropped;
  attempt_table_ = std::make_shared<const AttemptTable>(std::move(attempt_table));
  emitter_.on_dropped(worker, cause);
  for (WorkerId peer : workers_in(Status::kLive)) send(peer, AttemptTableChanged{});
}

void Coordinator::on_rollback_needed(WorkerId worker, const RollbackNeeded& need) {
  using Reason = RollbackNeeded::Reason;
  if (rollback_) return;
  const std::string who = "worker " + std::to_string(worker.value);
  if (need.reason == Reason::kCheckpointDamaged) {
    rollback_ = "the checkpoint of superstep " +
                std::to_string(tracker_.newest()->header.superstep) + " is damaged: " + need.detail;
    tracker_.discard_newest();
  } else if (need.reason == Reason::kNotDeterministic) {
    rollback_ = "the job is not deterministic: on " + who + ", " + need.detail;
  } else {
    rollback_ = who + " cannot recover alone: " + need.detail;
  }
}

void Coordinator::recover(Seconds now) {
  const bool due = std::ranges::any_of(
      workers_, [](const Worker& worker) { return worker.status == Status::kDue; });
  if (due && !rollback_ && !can_replay()) {
    const bool expected = options_.mode == RecoveryMode::kGlobal || header().phase == Phase::kLoad;
    rollback_ = expected ? "" : "the logs were dropped while checkpoints could not be stored";
  }
  if (rollback_) {
    roll_back(now);
  } else if (due) {
    emitter_.on_confined_restart(tracker_.newest());
    const std::vector<WorkerId> survivors = workers_in(Status::kLive);
    start_due_workers();
    for (WorkerId survivor : survivors) send(survivor, AttemptTableChanged{});
  }
}

// Rounds of loading are not logged, so of those only the first can be run again alone.
bool Coordinator::can_replay() const {
  return options_.mode == RecoveryMode::kConfined && history_.first().round == base_;
}

void Coordinator::roll_back(Seconds now) {
  const std::string reason = *std::exchange(rollback_, std::nullopt);
  const Checkpoint* from = tracker_.newest();
  if (!reason.empty()) {
    emitter_.emit(
        event::Warning{reason + (from != nullptr ? "; all workers roll back to superstep " +
                                                       std::to_string(from->header.superstep)
                                                 : "; all workers start again from the input")});
  }
  emitter_.on_rollback(from, reason, header(), now);
  tracker_.abandon();
  epoch_ = epoch_.next();
  begin_epoch();
}

void Coordinator::begin_epoch() {
  const Checkpoint* from = tracker_.newest();
  history_.clear();
  history_.push(from != nullptr ? from->header : RoundHeader{},
                std::vector<BatchCounts>(workers_.size()));
  base_ = header().round;
  if (stopping()) state_ = State::kStopRequested;
  awaited_ = 0;
  for (Worker& worker : workers_) {
    worker.arrival.reset();
    if (worker.status == Status::kLive) worker.status = Status::kDue;
    if (worker.status != Status::kLeftOut) ++awaited_;
  }
  start_due_workers();
  emitter_.on_released(header());
}

WorkerCommand Coordinator::start_for(WorkerId worker) const {
  Start start{.epoch = epoch_};
  if (const Checkpoint* from = tracker_.newest()) start.checkpoint = from->files[worker.value];
  for (const ReleaseHistory::Entry& entry : history_.entries()) {
    start.releases.push_back(release_for(worker, entry));
  }
  return {{worker, attempt_of(worker)}, attempt_table_, std::move(start)};
}

std::vector<WorkerCommand> Coordinator::starts() const {
  std::vector<WorkerCommand> commands;
  for (WorkerId worker; worker.value < workers_.size() && can_replay(); worker = worker.next()) {
    if (attempt_of(worker) != kDropped) commands.push_back(start_for(worker));
  }
  return commands;
}

void Coordinator::start_due_workers() {
  const std::vector<WorkerId> due = workers_in(Status::kDue);
  AttemptTable attempt_table = *attempt_table_;
  for (WorkerId worker : due) attempt_table[worker.value] = attempt_table[worker.value].next();
  attempt_table_ = std::make_shared<const AttemptTable>(std::move(attempt_table));

  for (WorkerId worker : due) {
    workers_[worker.value] = {Status::kLive, start_for(worker)};
    actions_->emplace_back(*workers_[worker.value].start);
    emitter_.on_started({worker, attempt_of(worker)}, header());
  }
}

}  // namespace understudy::engine
