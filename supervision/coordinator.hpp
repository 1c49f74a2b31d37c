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

#include "supervision/actions.hpp"
#include "supervision/checkpoint_ledger.hpp"
#include "supervision/chronicle.hpp"
#include "supervision/history.hpp"

namespace understudy::engine {

struct CoordinatorPlan {
  TreeOptions options;
  Epoch epoch;
  std::vector<Checkpoint> checkpoints;  ///< To resume from; oldest first.
  /// Supersteps and phases whose release waits for the open checkpoint, so that what a drill
  /// there has to replay does not depend on the speed of the disk.
  std::set<Place> settled_places;
};

class Coordinator {
 public:
  /// Starts every worker, from the newest checkpoint or from the input.
  Coordinator(CoordinatorPlan plan, RootActions& actions);

  void on_report(const Report& report);
  /// `error` is empty on success.
  void on_committed(const std::string& error, Seconds now);
  /// Likewise, of the oldest snapshot that was being published.
  void on_published(const std::string& error);
  /// The link to the worker is new or back, so it may have missed orders.
  void on_link(WorkerId worker);

  /// The worker's attempt has ended. Nothing that it still sends counts.
  void lose(WorkerId worker, const Failure& failure, const std::string& output, Seconds now);
  /// Gives a lost worker a new attempt, and with `everyone` rolls all others back too.
  void restart(WorkerId worker, bool everyone);
  /// Goes on without a lost worker.
  void drop(WorkerId worker, const std::string& cause);

  /// The first call checkpoints at the next barrier and ends the run; the second ends it at once.
  void stop();
  void fail(Failed failed);

  /// Makes a checkpoint due at the next barrier.
  void hurry_checkpoint() { ledger_.hurry(); }
  bool has_checkpoint_after(Round round) const {
    return ledger_.newest() != nullptr && ledger_.newest()->cue.round > round;
  }

  /// Call it after each event.
  void advance(Seconds now);
  void sample_states() { chronicle_.sample(); }

  bool is_live(WorkerId worker) const { return workers_[worker.value].status == Status::kLive; }
  Attempt attempt_of(WorkerId worker) const { return (*roster_)[worker.value]; }
  const Cue& cue() const { return history_.current(); }
  const History& history() const { return history_; }
  const Chronicle& chronicle() const { return chronicle_; }
  bool awaits(WorkerId worker) const {
    return workers_[worker.value].status != Status::kLeftOut && !workers_[worker.value].arrival;
  }
  /// What a new attempt of each worker would be told; none if none could replay alone.
  std::vector<Order> starts() const;
  /// Whether the run's outcome is settled.
  bool ending() const { return outcome_.has_value(); }

 private:
  enum class Status : std::uint8_t { kLive, kLost, kDue, kLeftOut };

  struct Worker {
    Status status = Status::kDue;
    std::optional<Order> start;  ///< Until the attempt has answered it.
    std::optional<Arrival> arrival;
  };

  // coordinator.cpp: the barrier and checkpoints.
  void on_arrival(WorkerId worker, const Arrival& arrival);
  void close_checkpoint(Seconds now);
  void fail_checkpoint(const std::string& error, Seconds now);
  void pass_barrier(Seconds now);
  std::optional<Cue> next_cue();
  bool checkpoint_due(const Cue& next, Seconds now) const;
  std::uint64_t checkpoint_bytes() const;
  bool is_final(const Cue& next) const;
  /// For `keep_final`, at the last barrier. Returns whether the run may go on to its finish.
  bool settle_final_checkpoint();
  bool is_relay(const Cue& next) const;
  bool over_budget(std::uint64_t factor) const;
  void publish_snapshot();
  void release(Cue next, bool checkpoint);
  Release release_for(WorkerId worker, const History::Entry& entry) const;
  void send_release(WorkerId worker);
  void send(WorkerId worker, decltype(Order::body) body);
  void succeed();
  void end(Outcome outcome);
  std::vector<WorkerId> workers_in(Status status) const;

  // recovery_plan.cpp: the ladder.
  void on_rollback_needed(WorkerId worker, const RollbackNeeded& need);
  void recover(Seconds now);
  bool can_replay() const;
  void roll_back(Seconds now);
  void begin_epoch();
  Order start_for(WorkerId worker) const;
  void start_due_workers();

  RecoveryOptions options_;
  std::set<Place> settled_places_;
  RootActions* actions_;
  Chronicle chronicle_;
  CheckpointLedger ledger_;
  History history_;

  Epoch epoch_;
  std::shared_ptr<const Roster> roster_;
  std::vector<Worker> workers_;
  std::uint32_t awaited_ = 0;  ///< Workers that are neither dropped nor in the barrier.
  /// The round from which the checkpoint, or else the input, lets one worker replay.
  Round base_;

  std::uint64_t supersteps_passed_ = 0;   ///< By this root, in any epoch.
  std::deque<std::uint64_t> publishing_;  ///< The supersteps of snapshots that are not yet durable.

  /// Why everyone must roll back; empty where the user expects it and needs no warning.
  std::optional<std::string> rollback_;
  bool repeated_for_final_ = false;
  bool stop_wanted_ = false;
  bool stop_released_ = false;
  std::optional<Outcome> outcome_;
  bool ended_ = false;
};

}  // namespace understudy::engine
