// Watches the root from outside, knows which faults really struck, and throws at the first broken
// promise.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "supervision/core/coordinator.hpp"
#include "tests/simulator/schedule.hpp"
#include "tests/simulator/storage.hpp"

namespace understudy::engine::simulation {

/// The faults, moments and rungs of the ladder that a schedule has met, by name.
using Reached = std::set<std::string>;

/// What may justify a rollback.
enum class Excuse : std::uint8_t {
  kGlobalMode,
  kLoading,
  kDamagedCheckpoint,
  kLostLog,
  kReplayDiffered,
  kCannotReload,
  kOverBudget,
  kEscalation,
  kDroppedWorker,
  kMistake,
};

/// One root, from its start to its outcome.
class Referee {
 public:
  Referee(const Schedule& schedule, const Storage& storage, const Coordinator& coordinator,
          Epoch epoch, Reached& reached);

  /// Call these just before the root is told.
  void on_failure(const std::vector<WorkerId>& workers, FailureKind kind, bool whole_process);
  void on_status(const WorkerStatus& status);
  void on_stop() { ++stops_; }

  void on_action(const RootAction& action);

  /// What attempts and the root's thread met. An attempt of another epoch is ignored.
  void excuse(Excuse excuse, Epoch epoch);
  void on_superstep(Owner owner, const RoundHeader& header) const;
  void on_coin(Owner owner, Round round, bool coin);
  void on_checkpoint_error(Epoch epoch, Round round);
  void on_pruned() { --prunes_pending_; }

  /// Whether the root counts on this attempt.
  bool is_current(Owner owner) const;
  Epoch epoch() const { return epoch_; }

  /// Bounds on what is stored.
  void check_log(const std::map<Round, std::uint64_t>& bytes_by_superstep, Round replay_from) const;
  void check_checkpoint_files(WorkerId worker) const;

 private:
  // referee.cpp: commands, and so confinement and checkpoints.
  void note_failure(const std::vector<WorkerId>& workers, Phase phase, Round round);
  void on_kill(ProcessId process);
  void on_start(Address address, const Start& start);
  void on_rollback(const Start& start);
  void on_move(const Start& start);
  void enter_epoch(const Start& start);
  void on_control(const Control& control);
  void on_publish(const Snapshot& snapshot);
  bool promises_checkpoint(const RoundHeader& header) const;
  void check_history() const;
  std::uint64_t allowance(std::uint64_t budget, std::uint64_t per_superstep) const;

  // referee_outcome.cpp: what the user is told.
  void on_event(const Event& event);
  void on_recovery_ended(const event::RecoveryEnded& ended);
  void on_succeeded(const Succeeded& succeeded);
  void on_stopped(const Stopped& stopped);
  void on_failed(const Failed& failed);
  void check_result(const Succeeded& succeeded) const;
  bool warned(const std::string& words, std::size_t since = 0) const;

  const Schedule& schedule_;
  const Storage& storage_;
  const Coordinator& coordinator_;
  Reached& reached_;

  Epoch epoch_;
  RoundHeader released_;
  bool repeat_announced_ = false;  ///< For the final checkpoint.
  bool move_announced_ = false;
  std::optional<Epoch> repeat_epoch_;  ///< The last that either of those began.
  std::vector<Owner> started_;
  std::set<Excuse> excuses_;
  std::map<std::pair<WorkerId, Round>, bool> coins_;  ///< As they first fell in this epoch.
  std::optional<std::uint64_t> last_snapshot_;

  std::uint32_t failures_ = 0;
  std::uint32_t bugs_ = 0;
  std::uint32_t rollbacks_ = 0;
  std::uint32_t stops_ = 0;
  bool fatal_ = false;
  bool log_failed_ = false;
  std::set<WorkerId> down_;        ///< Failed, and not started again.
  std::set<WorkerId> escalating_;  ///< Those of them whose restart may take everyone back.

  std::optional<Round> open_checkpoint_;
  bool committing_ = false;
  bool checkpoint_owed_ = false;
  bool any_checkpoint_error_ = false;
  std::optional<std::uint64_t> stopping_at_;
  std::uint32_t prunes_pending_ = 0;

  std::vector<std::string> warnings_;
  std::size_t warnings_before_epoch_ = 0;
  std::set<WorkerId> restarted_;  ///< Since the last recovery was reported,
  bool rolled_back_ = false;      ///< as is this.
  std::set<WorkerId> unrecovered_;
  std::set<WorkerId> dropped_;
  std::set<WorkerId> finished_;
  bool ended_ = false;
};

}  // namespace understudy::engine::simulation
