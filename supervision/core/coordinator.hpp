// The barrier, checkpoint commits and recovery plans, as a state machine with no I/O. Events only
// record what happened; `advance` takes every decision.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "supervision/core/actions.hpp"
#include "supervision/core/checkpoint_tracker.hpp"
#include "supervision/core/event_emitter.hpp"
#include "supervision/core/release_history.hpp"

namespace understudy::engine {

struct CoordinatorPlan {
  TreeOptions options;
  Epoch epoch;
  std::vector<Checkpoint> checkpoints;  ///< To resume from; oldest first.
  /// Supersteps and phases whose release waits for the open checkpoint, so that what an injected
  /// fault there has to replay does not depend on the speed of the disk.
  std::set<Place> settled_places;
};

class Coordinator {
 public:
  /// Starts every worker, from the newest checkpoint or from the input.
  Coordinator(CoordinatorPlan plan, RootActions& actions);

  void on_status(const WorkerStatus& status);
  void on_committed(const std::optional<Error>& error, Seconds now);
  /// For the oldest snapshot that was being published.
  void on_published(const std::optional<Error>& error);
  /// The link to the worker is new or back, so it may have missed commands.
  void on_link(WorkerId worker);

  /// The worker's attempt has ended. Nothing that it still sends counts.
  void lose(WorkerId worker, const Failure& failure, const std::string& output, Seconds now);
  /// Gives a lost worker a new attempt, and with `everyone` rolls all others back too.
  void restart(WorkerId worker, bool everyone);
  /// Continues without a lost worker.
  void drop(WorkerId worker, const std::string& cause);

  /// Checkpoints at the next barrier, and then ends the run.
  void stop();
  /// Ends the run at once. It can be resumed from the last committed checkpoint.
  void abort() { end(Stopped{}); }
  void fail(Failed failed);

  /// Makes a checkpoint due at the next barrier.
  void hurry_checkpoint() { tracker_.hurry(); }
  bool has_checkpoint_after(Round round) const {
    return tracker_.newest() != nullptr && tracker_.newest()->header.round > round;
  }

  /// Call it after each event.
  void advance(Seconds now);
  void sample_states() { emitter_.sample(); }

  bool is_live(WorkerId worker) const { return workers_[worker.value].status == Status::kLive; }
  Attempt attempt_of(WorkerId worker) const { return (*attempt_table_)[worker.value]; }
  const RoundHeader& header() const { return history_.current(); }
  const ReleaseHistory& history() const { return history_; }
  const EventEmitter& emitter() const { return emitter_; }
  bool awaits(WorkerId worker) const {
    return workers_[worker.value].status != Status::kLeftOut && !workers_[worker.value].arrival;
  }
  /// The `Start` that each worker's next attempt would get; empty if none could replay alone.
  std::vector<WorkerCommand> starts() const;
  /// Whether the run's outcome is settled.
  bool ending() const { return state_ >= State::kEnding; }

 private:
  enum class State : std::uint8_t {
    kRunning,
    kStopRequested,  ///< The next release asks for a checkpoint and nothing else.
    kStopReleased,   ///< That checkpoint is being written.
    kEnding,         ///< `outcome_` is decided, and waits for a commit or for snapshots.
    kEnded,          ///< The outcome has been reported.
  };
  enum class Status : std::uint8_t { kLive, kLost, kDue, kLeftOut };

  struct Worker {
    Status status = Status::kDue;
    std::optional<WorkerCommand> start;  ///< Until the attempt has answered it.
    std::optional<Arrival> arrival;
  };

  bool stopping() const {
    return state_ == State::kStopRequested || state_ == State::kStopReleased;
  }

  // coordinator.cpp: the barrier and checkpoints.
  void on_arrival(WorkerId worker, const Arrival& arrival);
  void close_checkpoint(Seconds now);
  void fail_checkpoint(const std::string& error, Seconds now);
  void pass_barrier(Seconds now);
  std::optional<RoundHeader> next_header();
  bool checkpoint_due(const RoundHeader& next, Seconds now) const;
  std::uint64_t checkpoint_bytes() const;
  bool is_final(const RoundHeader& next) const;
  /// For `keep_final`, at the last barrier. Returns whether the run may enter its finish phase.
  bool settle_final_checkpoint();
  bool is_relay(const RoundHeader& next) const;
  bool over_budget(std::uint64_t factor) const;
  void publish_snapshot();
  void release(RoundHeader next, bool checkpoint);
  Release release_for(WorkerId worker, const ReleaseHistory::Entry& entry) const;
  void send_release(WorkerId worker);
  void send(WorkerId worker, decltype(WorkerCommand::body) body);
  void succeed();
  void end(Outcome outcome);
  std::vector<WorkerId> workers_in(Status status) const;

  // coordinator_recovery.cpp: restarts and rollbacks.
  void on_rollback_needed(WorkerId worker, const RollbackNeeded& need);
  void recover(Seconds now);
  bool can_replay() const;
  void roll_back(Seconds now);
  void begin_epoch();
  WorkerCommand start_for(WorkerId worker) const;
  void start_due_workers();

  RecoveryOptions options_;
  std::set<Place> settled_places_;
  RootActions* actions_;
  EventEmitter emitter_;
  CheckpointTracker tracker_;
  ReleaseHistory history_;

  Epoch epoch_;
  std::shared_ptr<const AttemptTable> attempt_table_;
  std::vector<Worker> workers_;
  std::uint32_t awaited_ = 0;  ///< Workers that are neither dropped nor in the barrier.
  /// The round from which the checkpoint, or else the input, lets one worker replay.
  Round base_;

  std::uint64_t supersteps_passed_ = 0;   ///< By this root, in any epoch.
  std::deque<std::uint64_t> publishing_;  ///< The supersteps of snapshots that are not yet durable.

  /// Why everyone must roll back; empty where the user expects it and needs no warning.
  std::optional<std::string> rollback_;
  bool repeated_for_final_ = false;
  State state_ = State::kRunning;
  Outcome outcome_;
};

}  // namespace understudy::engine
