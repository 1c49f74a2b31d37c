// What the coordinator decides while the workers pause: checkpoints, snapshots and the last
// superstep.
#include <algorithm>
#include <utility>

#include "supervision/core/coordinator.hpp"

namespace understudy::engine {
namespace {

// With this many snapshots on their way to the disk, the workers wait.
constexpr std::size_t kMaxPublishing = 4;

}  // namespace

PausePlan Coordinator::pause_plan() const {
  std::set<std::uint64_t> supersteps;
  for (const Place place : settled_places_) supersteps.insert(place.superstep);
  PausePlan plan;
  if (options_.mode != RecoveryMode::kOff) {
    const auto* every = std::get_if<EverySupersteps>(&options_.interval);
    if (every != nullptr && every->only) supersteps.insert(*every->only);
    if (every != nullptr && !every->only) plan.every = every->count;
    if (options_.keep_final) supersteps.insert(options_.expected_last_superstep.value_or(0));
    plan.log_budget_bytes = options_.log_budget_bytes;
    plan.checkpoints_save_memory = std::holds_alternative<AutomaticCheckpoints>(options_.interval);
  }
  plan.supersteps.assign(supersteps.begin(), supersteps.end());
  return plan;
}

void Coordinator::request_pause(Seconds now) {
  if (pause_requested_ || options_.mode == RecoveryMode::kOff) return;
  if (last_pause_.header.phase != Phase::kCompute || state_ == State::kStopReleased) return;
  const std::uint64_t recorded = history_.memory_bytes();
  // Superstep 0 is on no interval of supersteps, for which the workers pause by themselves.
  const bool due = !tracker_.open() && (tracker_.due(0, checkpoint_bytes(), now) ||
                                        recorded > options_.history_budget_bytes);
  if (stopping() || due || move_is_due() || recorded / 2 > options_.history_budget_bytes) {
    pause_requested_ = control_changed_ = true;
  }
}

void Coordinator::settle_pause(Seconds now) {
  if (release_those_left_behind() || publishing_.size() >= kMaxPublishing) return;
  std::optional<Pause> next = agreed_pause();
  if (!next) return;
  const RoundHeader& header = next->header;
  if (header.phase == Phase::kFinish && options_.keep_final &&
      !settle_final_checkpoint(header.superstep - 1)) {
    return;
  }
  const bool due = checkpoint_due(header, now);
  if (tracker_.open() && waits_for_checkpoint(header, due, now)) return;
  release(std::move(*next), due && !tracker_.open(), now);
}

// A request for a pause is in one worker's record. If that record is lost with its host, or its
// worker is dropped, some workers may have read it and others not.
bool Coordinator::release_those_left_behind() {
  bool any = false;
  for (Worker& worker : workers_) {
    if (!worker.arrival || worker.arrival->next.round > reached_.round) continue;
    any = true;
    if (worker.arrival->required) {
      on_disagreement("a replay ended a superstep in another way than the first time");
    } else {
      released_ = std::max(released_, worker.arrival->next.round);
      control_changed_ = true;
      worker.arrival.reset();
    }
  }
  return any;
}

std::optional<Coordinator::Pause> Coordinator::agreed_pause() {
  const auto is_awaited = [](const Worker& worker) {
    return worker.status != Status::kLeftOut && !worker.arrival;
  };
  if (std::ranges::any_of(workers_, is_awaited)) return std::nullopt;
  std::optional<Pause> pause;
  logged_bytes_ = 0;
  for (const Worker& worker : workers_) {
    if (!worker.arrival) continue;
    const Arrival& arrival = *worker.arrival;
    if (!pause) pause = {arrival.next, arrival.view};
    if (arrival.view != pause->view || arrival.next.round != pause->header.round) {
      on_disagreement("a replay gave other messages or aggregates than the first time");
      return std::nullopt;
    }
    logged_bytes_ = std::max(logged_bytes_, arrival.logged_bytes);
  }
  return pause;
}

bool Coordinator::checkpoint_due(const RoundHeader& next, Seconds now) const {
  if (next.phase != Phase::kCompute || options_.mode == RecoveryMode::kOff) return false;
  const auto wants_one = [](const Worker& worker) {
    return worker.arrival && worker.arrival->wants_checkpoint;
  };
  return stopping() || move_is_due() || over_budget(1) || is_final(next) ||
         std::ranges::any_of(workers_, wants_one) ||
         tracker_.due(next.superstep, checkpoint_bytes(), now);
}

bool Coordinator::waits_for_checkpoint(const RoundHeader& next, bool due, Seconds now) const {
  const bool promised =
      due && (stopping() || is_final(next) || tracker_.due(next.superstep, 0, now));
  // An injected fault in the finish phase cannot know how many supersteps there will be.
  const bool settled = std::ranges::any_of(settled_places_, [&](Place place) {
    return place.phase == next.phase &&
           (place.phase == Phase::kFinish || place.superstep == next.superstep);
  });
  return promised || over_budget(2) || settled;
}

std::uint64_t Coordinator::checkpoint_bytes() const {
  std::uint64_t bytes = 0;
  for (const Worker& worker : workers_) {
    bytes += worker.progress.changing_bytes;
    if (tracker_.newest() == nullptr) bytes += worker.progress.constant_bytes;
  }
  return bytes;
}

bool Coordinator::is_final(const RoundHeader& next) const {
  return options_.keep_final && next.superstep == options_.expected_last_superstep;
}

// A job that halts sends nothing, so a longer run must resume from the start of the last superstep.
// If that superstep was not known beforehand, the supersteps since the last checkpoint run again.
bool Coordinator::settle_final_checkpoint(std::uint64_t last_superstep) {
  if (tracker_.open()) return false;
  const Checkpoint* newest = tracker_.newest();
  if (newest != nullptr && newest->header.superstep == last_superstep) return true;
  if (stopping() || std::exchange(repeated_for_final_, true)) {
    emitter_.warn_once("final", "there is no checkpoint of the last superstep to keep");
    return true;
  }
  emitter_.emit(event::Note{"running again from superstep " +
                            std::to_string(newest != nullptr ? newest->header.superstep : 0) +
                            ", to keep a checkpoint of superstep " +
                            std::to_string(last_superstep)});
  options_.expected_last_superstep = last_superstep;
  reached_.epoch = reached_.epoch.next();
  begin_epoch();
  return false;
}

bool Coordinator::over_budget(std::uint64_t factor) const {
  return logged_bytes_ / factor > options_.log_budget_bytes ||
         history_.memory_bytes() / factor > options_.history_budget_bytes;
}

void Coordinator::publish_snapshot(std::uint64_t superstep) {
  if (superstep < next_snapshot_) return;
  next_snapshot_ = superstep + 1;
  Snapshot snapshot{superstep};
  for (const Worker& worker : workers_) {
    if (!worker.arrival || worker.arrival->snapshot.parts.empty()) continue;
    snapshot.workers.push_back(worker.arrival->snapshot);
  }
  if (snapshot.workers.empty()) return;
  publishing_.push_back(snapshot.superstep);
  actions_->emplace_back(action::Publish{std::move(snapshot)});
}

void Coordinator::release(Pause next, bool checkpoint, Seconds now) {
  const bool loading = last_pause_.header.phase == Phase::kLoad;
  if (!loading) publish_snapshot(next.header.superstep - 1);
  last_pause_ = std::move(next);
  const RoundHeader& header = last_pause_.header;
  released_ = header.round;
  pause_requested_ = false;
  control_changed_ = true;
  for (Worker& worker : workers_) {
    worker.arrival.reset();
    worker.progress.waiting = false;
  }
  if (loading && header.phase == Phase::kCompute) base_ = last_pause_;
  if (loading) replay_from_ = header.round;

  // With every worker paused, none is still reading a checkpoint.
  if (!tracker_.open() && tracker_.take_garbage()) {
    actions_->emplace_back(action::Prune{tracker_.committed(), reached_.epoch, header.round});
  }
  if (checkpoint && move_is_due() && !stopping()) hold_for_move(now);
  if (checkpoint) {
    opened_at_ = now;
    tracker_.begin(header, *attempt_table_, checkpoint_bytes());
    open_view_ = last_pause_.view;
  }
  if (checkpoint && stopping()) state_ = State::kStopReleased;
  if (state_ != State::kStopReleased) reach({reached_.epoch, header.round, place_at(header)});
}

void Coordinator::close_checkpoint(Seconds now) {
  const auto& open = tracker_.open();
  // A resumed run does not write the snapshots from before its checkpoint again.
  if (open && !publishing_.empty() && publishing_.front() < open->checkpoint.header.superstep)
    return;
  if (open && open->awaited.empty() && !open->committing) {
    if (!open->error) {
      actions_->emplace_back(action::Commit{tracker_.begin_commit()});
    } else {
      fail_checkpoint(std::string(open->error->message), now);
    }
  }
  if (state_ == State::kStopReleased && !open) end(Stopped{});
}

void Coordinator::on_committed(const std::optional<Error>& error, Seconds now) {
  if (error) return fail_checkpoint(error->message, now);
  base_ = {tracker_.open()->checkpoint.header, open_view_};
  emitter_.emit(event::CheckpointCommitted{base_.header.superstep, tracker_.open()->bytes});
  tracker_.commit(now);
  checkpoint_times_ = {checkpoint_times_.back(), now - opened_at_};
  if (move_.stage == MoveStage::kHolding) move_.stage = MoveStage::kCommitted;
  replay_from_ = base_.header.round;
  history_.drop_before(replay_from_);
  control_changed_ = true;
}

void Coordinator::fail_checkpoint(const std::string& error, Seconds now) {
  const RoundHeader failed = tracker_.open()->checkpoint.header;
  emitter_.warn_once("checkpoint",
                     "the checkpoint of superstep " + std::to_string(failed.superstep) +
                         " could not be stored, so the run continues without it: " + error);
  tracker_.fail(now);
  control_changed_ = true;
  if (!over_budget(1)) return;
  replay_from_ = failed.round;
  history_.drop_before(replay_from_);
  emitter_.warn_once("budget",
                     "the logs were dropped to stay within their budget, so a failure may now "
                     "cost a rollback");
}

}  // namespace understudy::engine
