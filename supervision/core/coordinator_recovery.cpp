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
  // The pause must wait for the next attempt, which may have to take part in a checkpoint there.
  lost.arrival.reset();
  lost.output.reset();
  lost.start.reset();
  lost.progress.waiting = lost.restoring = false;
  if (move_.stage == MoveStage::kHolding) give_up_move(now);
  repeated_for_final_ = false;  // The failure may cost the checkpoint that the repetition was for.
  tracker_.abandon();
  emitter_.on_failed(worker, failure, output, reached_, now);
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
  workers_[worker.value] = {Status::kLeftOut};
  AttemptTable attempt_table = *attempt_table_;
  attempt_table[worker.value] = kDropped;
  attempt_table_ = std::make_shared<const AttemptTable>(std::move(attempt_table));
  emitter_.on_dropped(worker, cause);
  dropped_in_epoch_ = control_changed_ = true;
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
    on_disagreement("on " + who + ", " + need.detail);
  } else if (need.reason != Reason::kMismatch) {
    rollback_ = who + " cannot recover alone: " + need.detail;
  } else if (restarted_in_epoch_ || dropped_in_epoch_) {
    // A replay may have gone another way. If the job is at fault, it will be so again.
    rollback_ = "the workers disagree after a recovery: " + need.detail;
  } else {
    fail({FailureKind::kFatal, need.detail});
  }
}

void Coordinator::on_disagreement(const std::string& detail) {
  if (rollback_) return;
  rollback_ = dropped_in_epoch_ ? "not all workers have the messages of a dropped worker"
                                : "the job is not deterministic: " + detail;
}

void Coordinator::recover(Seconds now) {
  const bool due = std::ranges::any_of(
      workers_, [](const Worker& worker) { return worker.status == Status::kDue; });
  if (due && !rollback_ && !can_replay()) {
    const bool expected =
        options_.mode == RecoveryMode::kGlobal || reached_.place.phase == Phase::kLoad;
    rollback_ = expected ? "" : "the logs were dropped while checkpoints could not be stored";
  }
  if (rollback_) {
    roll_back(now);
  } else if (due) {
    emitter_.on_confined_restart(tracker_.newest());
    restarted_in_epoch_ = control_changed_ = true;
    start_due_workers();
  }
}

// Rounds of loading are not kept, so of those only the first can be run again alone.
bool Coordinator::can_replay() const {
  return options_.mode == RecoveryMode::kConfined && replay_from_ == base_.header.round;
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
  emitter_.on_rollback(from, reason, reached_, now);
  tracker_.abandon();
  reached_.epoch = reached_.epoch.next();
  begin_epoch();
}

void Coordinator::begin_epoch(Cause cause) {
  const Checkpoint* from = tracker_.newest();
  base_ = last_pause_ = {from != nullptr ? from->header : RoundHeader{}};
  released_ = replay_from_ = base_.header.round;
  reached_ = {reached_.epoch, released_, place_at(base_.header)};
  history_ = RecordedHistory(workers_.size());
  logged_bytes_ = 0;
  pause_requested_ = restarted_in_epoch_ = dropped_in_epoch_ = control_changed_ = false;
  if (stopping()) state_ = State::kStopRequested;
  for (Worker& worker : workers_) {
    if (worker.status == Status::kLive) worker = {Status::kDue};
  }
  start_due_workers(cause);
  if (cause != Cause::kMove) emitter_.on_began(reached_.place);
}

void Coordinator::start_due_workers(Cause cause) {
  const std::vector<WorkerId> due = workers_in(Status::kDue);
  AttemptTable attempt_table = *attempt_table_;
  for (WorkerId worker : due) attempt_table[worker.value] = attempt_table[worker.value].next();
  attempt_table_ = std::make_shared<const AttemptTable>(std::move(attempt_table));
  ++control_version_;
  const bool moving = cause == Cause::kMove;
  for (WorkerId worker : due) {
    workers_[worker.value] = {Status::kLive};
    workers_[worker.value].restoring = moving;
    Start start{.epoch = reached_.epoch,
                .header = base_.header,
                .view = base_.view,
                .reached = reached_,
                .recovered_at = emitter_.recovery_target(),
                .recorded = history_.of(worker),
                .pauses = pause_plan(),
                .control = control_for(worker)};
    start.reports_restored = moving;
    if (const Checkpoint* from = tracker_.newest()) start.checkpoint = from->files[worker.value];
    const Address address{worker, attempt_of(worker)};
    actions_->emplace_back(
        workers_[worker.value].start.emplace(WorkerCommand{address, attempt_table_, start}));
    moving ? emitter_.on_continued(address) : emitter_.on_started(address, reached_.place);
  }
}

std::optional<ReplayPoint> Coordinator::replay_point() const {
  if (!can_replay()) return std::nullopt;
  ReplayPoint point{.epoch = reached_.epoch, .header = base_.header, .last = reached_.round};
  for (WorkerId worker; worker.value < workers_.size(); worker = worker.next()) {
    ReplayPoint::Worker& one = point.workers.emplace_back();
    one.dropped = attempt_of(worker) == kDropped;
    one.recorded = history_.of(worker);
    if (const Checkpoint* from = tracker_.newest()) one.checkpoint = from->files[worker.value];
  }
  return point;
}

}  // namespace understudy::engine
