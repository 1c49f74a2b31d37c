#include "supervision/core/coordinator.hpp"

#include <algorithm>
#include <utility>

#include "base/overloaded.hpp"

namespace understudy::engine {

Coordinator::Coordinator(CoordinatorPlan plan, RootActions& actions)
    : options_(plan.options.recovery),
      shortest_hold_limit_(plan.options.heartbeat_timeout),
      settled_places_(std::move(plan.settled_places)),
      actions_(&actions),
      emitter_(plan.options.workers, actions),
      tracker_(options_, std::move(plan.checkpoints),
               plan.options.cluster ? plan.options.cluster->nodes : 0),
      history_(plan.options.workers),
      attempt_table_(std::make_shared<const AttemptTable>(plan.options.workers)),
      workers_(plan.options.workers),
      reached_{plan.epoch} {
  for (WorkerId worker : workers_in(Status::kDue)) {
    if (tracker_.newest() != nullptr && tracker_.newest()->files[worker.value].empty()) {
      drop(worker, "it had been dropped before the run was resumed");
    }
  }
  begin_epoch();
}

void Coordinator::on_status(const WorkerStatus& status) {
  const WorkerId worker = status.from.worker;
  if (ending() || !is_live(worker) || status.from.attempt != attempt_of(worker)) return;
  workers_[worker.value].start.reset();
  const Overloaded handle{
      [&](const Progress& progress) { on_progress(worker, progress); },
      [&](const Journal& journal) { on_journal(worker, journal); },
      [&](const Arrival& arrival) { on_arrival(worker, arrival); },
      [&](const Finished& finished) { on_finished(worker, finished); },
      [&](const CheckpointWritten& written) { tracker_.on_written(worker, written); },
      [&](const LogFailed& failed) {
        emitter_.warn_once("log", "worker " + std::to_string(worker.value) +
                                      " goes on without its log, so a failure may now cost a "
                                      "rollback: " +
                                      failed.error.message);
      },
      [&](Restored) { workers_[worker.value].restoring = false; },
      [&](const RollbackNeeded& need) { on_rollback_needed(worker, need); },
  };
  std::visit(handle, status.body);
}

void Coordinator::on_progress(WorkerId worker, const Progress& progress) {
  Progress& known = workers_[worker.value].progress;
  if (progress.serial <= known.serial) return;
  known = progress;
  const RoundHeader& last = last_pause_.header;
  if (last.phase == Phase::kFinish && progress.position.place.phase != Phase::kFinish &&
      progress.position.round >= last.round) {
    on_disagreement("a replay on worker " + std::to_string(worker.value) +
                    " went on past the last superstep");
  }
  reach(progress.position);
  emitter_.on_progress(worker, progress);
}

void Coordinator::reach(Position position) {
  if (ending() || position.epoch != reached_.epoch || position.round <= reached_.round) return;
  // Only a release ends the supersteps. A worker that says otherwise has replayed differently.
  if (position.place.phase != last_pause_.header.phase) return;
  emitter_.on_reached(std::exchange(reached_, position).place, position.place);
}

void Coordinator::on_journal(WorkerId worker, const Journal& journal) {
  Round& next = workers_[worker.value].next_journal;
  if (journal.position.round < next) return;
  next = journal.position.round.next();
  reach(journal.position);
  if (options_.mode == RecoveryMode::kConfined) {
    history_.add(worker, journal.position.round, journal.recorded);
  }
  emitter_.on_notes(worker, journal.position, journal.notes);
  ++control_version_;
  send_control(worker);
}

void Coordinator::on_arrival(WorkerId worker, const Arrival& arrival) {
  on_progress(worker, arrival.progress);
  if (arrival.next.round > released_) workers_[worker.value].arrival = arrival;
}

void Coordinator::on_finished(WorkerId worker, const Finished& finished) {
  const RoundHeader& last = last_pause_.header;
  if (last.phase != Phase::kFinish || finished.progress.position.round != last.round ||
      finished.view != last_pause_.view) {
    return on_disagreement("a replay on worker " + std::to_string(worker.value) +
                           " ended in another way than the first time");
  }
  on_progress(worker, finished.progress);
  workers_[worker.value].output = finished.output;
}

void Coordinator::on_published(const std::optional<Error>& error) {
  publishing_.pop_front();
  if (error) fail({FailureKind::kFatal, error->message});
}

void Coordinator::on_link(WorkerId worker) {
  if (ending() || !is_live(worker)) return;
  if (const std::optional<WorkerCommand>& start = workers_[worker.value].start) {
    actions_->emplace_back(*start);
  }
  send_control(worker);
}

void Coordinator::stop() {
  if (options_.mode == RecoveryMode::kOff || reached_.place.phase == Phase::kLoad) abort();
  // The checkpoint of a move serves the stop too.
  if (move_.stage == MoveStage::kLeaving) abort();
  if (state_ != State::kRunning) return;
  state_ = State::kStopRequested;
  if (move_.stage != MoveStage::kHolding) return;
  move_ = {};
  state_ = State::kStopReleased;
  control_changed_ = true;
}

void Coordinator::fail(Failed failed) { end(std::move(failed)); }

void Coordinator::advance(Seconds now) {
  if (!ending()) emitter_.settle(now);
  if (!ending()) close_checkpoint(now);
  if (!ending() && !rollback_) settle_pause(now);
  // Which checkpoint a new attempt starts from is not known while a manifest is being written.
  if (!ending() && !tracker_.committing()) recover(now);
  if (!ending() && !rollback_) succeed();
  settle_move(now);
  if (!ending()) request_pause(now);
  if (!ending() && std::exchange(control_changed_, false)) {
    ++control_version_;
    for (WorkerId worker : workers_in(Status::kLive)) send_control(worker);
  }

  // The last snapshots of a run that failed may show why.
  const bool awaits_snapshots = std::holds_alternative<Failed>(outcome_) && !publishing_.empty();
  if (state_ != State::kEnding || tracker_.committing() || awaits_snapshots) return;
  state_ = State::kEnded;
  if (auto* stopped = std::get_if<Stopped>(&outcome_); stopped != nullptr && tracker_.newest()) {
    stopped->checkpoint = tracker_.newest()->header.superstep;
  }
  actions_->emplace_back(outcome_);
}

Control Coordinator::control_for(WorkerId worker) const {
  const Checkpoint* newest = tracker_.newest();
  return {.version = control_version_,
          .released = released_,
          .checkpoint = tracker_.open() && tracker_.open()->checkpoint.header.round == released_,
          .stop = state_ == State::kStopReleased,
          .hold = holds_workers(),
          .pause = pause_requested_,
          .checkpoint_open = tracker_.open().has_value(),
          .committed = newest != nullptr ? std::optional(newest->header.round) : std::nullopt,
          .replay_from = replay_from_,
          .next_snapshot = next_snapshot_,
          .next_journal = workers_[worker.value].next_journal};
}

void Coordinator::send_control(WorkerId worker) {
  actions_->emplace_back(
      WorkerCommand{{worker, attempt_of(worker)}, attempt_table_, control_for(worker)});
}

void Coordinator::succeed() {
  const auto is_done = [](const Worker& worker) {
    return worker.status == Status::kLeftOut || worker.output;
  };
  if (!publishing_.empty() || !std::ranges::all_of(workers_, is_done)) return;
  Succeeded succeeded{.dropped = workers_in(Status::kLeftOut)};
  for (const Worker& worker : workers_) {
    if (worker.output) succeeded.outputs.push_back(*worker.output);
  }
  emitter_.on_succeeded();
  end(std::move(succeeded));
}

void Coordinator::end(Outcome outcome) {
  if (ending()) return;
  outcome_ = std::move(outcome);
  state_ = State::kEnding;
}

std::vector<WorkerId> Coordinator::workers_in(Status status) const {
  std::vector<WorkerId> found;
  for (WorkerId worker; worker.value < workers_.size(); worker = worker.next()) {
    if (workers_[worker.value].status == status) found.push_back(worker);
  }
  return found;
}

}  // namespace understudy::engine
