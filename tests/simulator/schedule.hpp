// All that one seed decides before its run begins.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "actors/protocol/outgoing.hpp"
#include "supervision/core/options.hpp"
#include "tests/simulator/model_job.hpp"

namespace understudy::engine::simulation {

enum class Fault : std::uint8_t {
  kKill,
  kKillSeveral,
  kThrow,
  kThrowFatal,
  kBreakLink,
  kLoseLog,
  kLogError,
  kLastingLogErrors,
  kCheckpointError,
  kLastingCheckpointErrors,
  kDamageCheckpoint,
  kCommitError,
  kStop,
  kKillRoot,
  kPowerLoss,
  kKillNode,
  kCutOffNode,  ///< Its processes run on.
  kSplitNodes,  ///< Two cannot reach each other, though both reach the root.
  kNodeLeaves,
  kNodeJoins,
  kSpareLeaves,
  kStallCommit,  ///< The store is down for a minute.
};

/// In the order of `Fault`.
inline constexpr std::array<std::string_view, 22> kFaultNames{
    "kill",
    "kill-several",
    "throw",
    "throw-fatal",
    "break-link",
    "lose-log",
    "log-error",
    "lasting-log-errors",
    "checkpoint-error",
    "lasting-checkpoint-errors",
    "damage-checkpoint",
    "commit-error",
    "stop",
    "kill-root",
    "power-loss",
    "kill-node",
    "cut-off-node",
    "split-nodes",
    "node-leaves",
    "node-joins",
    "spare-leaves",
    "stall-commit",
};

struct PlannedFault {
  /// Points lie before each step of the agenda and before each single action of a state machine.
  std::uint64_t point = 0;
  Fault fault = Fault::kKill;
};

/// Strikes whenever the worker runs the round.
struct Bug {
  WorkerId worker;
  Round round;
  FailureKind kind = FailureKind::kException;  ///< A crash takes the process with it.
  std::uint32_t times = 1;
};

struct Schedule {
  std::uint64_t seed = 0;
  JobShape job;
  TreeOptions options;
  std::uint32_t spares = 0;
  std::uint32_t most_cores = 1;  ///< Of a node that joins.
  /// So many of the nodes that a move gives workers are lost soon after, and replaced.
  std::uint32_t flapping_nodes = 0;
  Window window;
  std::uint64_t log_memory = 1'000'000;
  std::uint64_t rounds_among_peers = 1024;

  bool steady = true;  ///< Everything takes the same time, so nothing overtakes.
  std::uint32_t slow_one_in = 0;
  /// Records that are sent unasked may be lost without a word, as on a direct connection.
  bool loses_records = false;
  /// Once, a worker that has replayed makes a wrong call, as if it had forgotten some state.
  bool errs_after_replay = false;
  std::uint32_t repeat_one_in = 0;
  std::optional<WorkerId> laggard;   ///< Half of the commands to it are very late.
  std::vector<PlannedFault> faults;  ///< The latest first.
  /// Their points count from the first hold for a move.
  std::vector<PlannedFault> faults_of_move;
  std::optional<Bug> bug;
};

Schedule draw_schedule(std::uint64_t seed);

}  // namespace understudy::engine::simulation
