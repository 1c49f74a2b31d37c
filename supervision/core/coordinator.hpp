// Pauses, checkpoint commits and recovery plans, as a state machine with no I/O. Events only record
// what happened; `advance` takes every decision.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "supervision/core/actions.hpp"
#include "supervision/core/checkpoint_tracker.hpp"
#include "supervision/core/event_emitter.hpp"
#include "supervision/core/move_policy.hpp"
#include "supervision/core/options.hpp"
#include "supervision/core/recorded_history.hpp"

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

  /// A worker has begun this round. It is ignored if it is of another epoch.
  void reach(Position position);

  /// The worker's attempt has ended. Nothing that it still sends counts.
  void lose(WorkerId worker, const Failure& failure, const std::string& output, Seconds now);
  /// Gives a lost worker a new attempt, and with `everyone` rolls all others back too.
  void restart(WorkerId worker, bool everyone);
  /// Continues without a lost worker.
  void drop(WorkerId worker, const std::string& cause);

  /// Checkpoints at the end of the superstep, and then ends the run.
  void stop();
  /// Ends the run at once. It can be resumed from the last committed checkpoint.
  void abort() { end(Stopped{}); }
  void fail(Failed failed);

  /// Makes a checkpoint due at the end of the superstep.
  void hurry_checkpoint() { tracker_.hurry(); }
  bool has_checkpoint_after(Round round) const {
    return tracker_.newest() != nullptr && tracker_.newest()->header.round > round;
  }

  enum class MoveStage : std::uint8_t {
    kNone,
    kWanted,     ///< The workers are to pause for a checkpoint, and to be held there.
    kHolding,    ///< That checkpoint is being written.
    kCommitted,  ///< Call `begin_move` or `give_up_move` before the next `advance`.
    kLeaving,    ///< Call `complete_move` once the processes that move have ended.
    kRestoring,  ///< The new epoch has begun.
  };
  MoveStage move_stage() const { return move_.stage; }
  /// It changes nothing once the workers are held.
  void want_move(bool wanted);
  void give_up_move(Seconds now);
  /// Ends the attempts of the workers that `summary` names.
  void begin_move(event::Rebalanced summary);
  void complete_move();
  std::optional<MoveEnd> take_ended_move() { return std::exchange(ended_move_, std::nullopt); }

  /// Call it after each event.
  void advance(Seconds now);

  void sample_states() { emitter_.sample(); }

  bool is_live(WorkerId worker) const { return workers_[worker.value].status == Status::kLive; }
  Attempt attempt_of(WorkerId worker) const { return (*attempt_table_)[worker.value]; }
  /// The furthest that any worker is known to have come in this epoch.
  const Position& position() const { return reached_; }
  const RoundHeader& last_pause() const { return last_pause_.header; }
  const RecordedHistory& history() const { return history_; }
  const EventEmitter& emitter() const { return emitter_; }

  /// Whether the worker is one that the others are waiting for, as far as is known.
  bool awaits(WorkerId worker) const {
    const Worker& one = workers_[worker.value];
    return one.status != Status::kLeftOut && !one.progress.waiting;
  }

  /// What a replay of one worker alone needs; nothing if none could replay.
  std::optional<ReplayPoint> replay_point() const;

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

  enum class Status : std::uint8_t { kLive, kLost, kDue, kMoving, kLeftOut };

  struct Worker {
    Status status = Status::kDue;
    std::optional<WorkerCommand> start;  ///< Until the attempt has answered it.
    Progress progress;
    std::optional<Arrival> arrival;
    std::optional<WorkerOutput> output;
    Round next_journal;
    bool restoring = false;  ///< After a move.
  };

  struct Move {
    MoveStage stage = MoveStage::kNone;
    Seconds began{0};
    Seconds deadline{0};  ///< For the commit.
    event::Rebalanced summary;
  };

  /// A barrier at which all workers have paused, and what they had read there.
  struct Pause {
    RoundHeader header;
    std::uint64_t view = 0;
  };

  bool stopping() const {
    return state_ == State::kStopRequested || state_ == State::kStopReleased;
  }

  // coordinator.cpp: statuses, commands and the outcome.
  void on_progress(WorkerId worker, const Progress& progress);
  void on_journal(WorkerId worker, const Journal& journal);
  void on_arrival(WorkerId worker, const Arrival& arrival);
  void on_finished(WorkerId worker, const Finished& finished);
  Control control_for(WorkerId worker) const;
  void send_control(WorkerId worker);
  void succeed();
  void end(Outcome outcome);
  std::vector<WorkerId> workers_in(Status status) const;

  // coordinator_pauses.cpp: pauses and checkpoints.
  void close_checkpoint(Seconds now);
  void fail_checkpoint(const std::string& error, Seconds now);
  void request_pause(Seconds now);
  void settle_pause(Seconds now);
  bool release_those_left_behind();
  std::optional<Pause> agreed_pause();
  bool checkpoint_due(const RoundHeader& next, Seconds now) const;
  bool waits_for_checkpoint(const RoundHeader& next, bool due, Seconds now) const;
  std::uint64_t checkpoint_bytes() const;
  bool is_final(const RoundHeader& next) const;
  /// For `keep_final`, at the last barrier. Returns whether the run may enter its finish phase.
  bool settle_final_checkpoint(std::uint64_t last_superstep);
  bool over_budget(std::uint64_t factor) const;
  void publish_snapshot(std::uint64_t superstep);
  void release(Pause next, bool checkpoint, Seconds now);
  PausePlan pause_plan() const;

  // coordinator_recovery.cpp: restarts and rollbacks.
  void on_rollback_needed(WorkerId worker, const RollbackNeeded& need);
  void on_disagreement(const std::string& detail);
  void recover(Seconds now);
  bool can_replay() const;
  void roll_back(Seconds now);
  enum class Cause : bool { kOther, kMove };
  void begin_epoch(Cause cause = Cause::kOther);
  void start_due_workers(Cause cause = Cause::kOther);

  // coordinator_moves.cpp: moves between hosts.
  bool holds_workers() const {
    return move_.stage >= MoveStage::kHolding && move_.stage <= MoveStage::kLeaving;
  }
  /// Workers never wait for an earlier checkpoint for the sake of a move.
  bool move_is_due() const { return move_.stage == MoveStage::kWanted && !tracker_.open(); }
  void hold_for_move(Seconds now);
  void settle_move(Seconds now);

  RecoveryOptions options_;
  Seconds shortest_hold_limit_;
  std::set<Place> settled_places_;
  RootActions* actions_;
  EventEmitter emitter_;
  CheckpointTracker tracker_;
  RecordedHistory history_;
  std::shared_ptr<const AttemptTable> attempt_table_;
  std::vector<Worker> workers_;

  Position reached_;
  Pause last_pause_;
  Round released_;  ///< That pause, or a later one at which only some workers waited.
  Pause base_;      ///< From where the checkpoint, or else the input, lets one worker replay.
  std::uint64_t open_view_ = 0;  ///< At the open checkpoint.
  Round replay_from_;
  std::uint64_t logged_bytes_ = 0;  ///< The most of any worker, at the last pause.
  bool pause_requested_ = false;
  bool restarted_in_epoch_ = false;
  bool dropped_in_epoch_ = false;
  std::uint64_t control_version_ = 0;
  bool control_changed_ = false;

  Move move_;
  std::optional<MoveEnd> ended_move_;
  Seconds opened_at_{0};
  std::array<Seconds, 2> checkpoint_times_{};  ///< Of the last two, from release to commit.

  std::uint64_t next_snapshot_ = 0;       ///< By this root, in any epoch.
  std::deque<std::uint64_t> publishing_;  ///< The supersteps of snapshots that are not yet durable.
  /// Why everyone must roll back; empty where the user expects it and needs no warning.
  std::optional<std::string> rollback_;
  bool repeated_for_final_ = false;
  State state_ = State::kRunning;
  Outcome outcome_;
};

}  // namespace understudy::engine
