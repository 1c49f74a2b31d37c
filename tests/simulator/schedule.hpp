// All that one seed decides before its run begins.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "supervision/core/options.hpp"
#include "tests/simulator/model_job.hpp"

namespace understudy::engine::simulation {

inline constexpr std::uint64_t kUnlimitedCredit = UINT64_MAX;

enum class Fault : std::uint8_t {
  kKill,
  kKillSeveral,
  kThrow,
  kThrowFatal,
  kGiveUpForDead,  ///< The root is told that a process has ended, but it runs on.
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
};

/// In the order of `Fault`.
inline constexpr std::array<std::string_view, 20> kFaultNames{
    "kill",
    "kill-several",
    "throw",
    "throw-fatal",
    "give-up-for-dead",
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
  std::uint64_t credit_bytes = kUnlimitedCredit;

  bool steady = true;  ///< Everything takes the same time, so nothing overtakes.
  std::uint32_t slow_one_in = 0;
  std::uint32_t repeat_one_in = 0;
  std::optional<WorkerId> laggard;   ///< Half of the commands to it are very late.
  std::vector<PlannedFault> faults;  ///< The latest first.
  std::optional<Bug> bug;
};

Schedule draw_schedule(std::uint64_t seed);

}  // namespace understudy::engine::simulation
