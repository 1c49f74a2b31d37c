// How a run is laid out and supervised.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/seconds.hpp"

namespace understudy::engine {

enum class RecoveryMode : std::uint8_t {
  kConfined,  ///< one_for_one: checkpoints and logs; only failed workers compute again.
  kGlobal,    ///< one_for_all: checkpoints only; a failure rolls every worker back.
  kOff,       ///< Nothing is stored, and a failure ends the run.
};

/// A checkpoint whenever that keeps their cost under 2% of the run.
struct AutomaticCheckpoints {};
struct EverySupersteps {
  std::uint64_t count = 1;
  std::optional<std::uint64_t> only;  ///< If set, no other superstep gets one.
};
using CheckpointInterval = std::variant<AutomaticCheckpoints, EverySupersteps, Seconds>;

struct RecoveryOptions {
  RecoveryMode mode = RecoveryMode::kConfined;
  CheckpointInterval interval;
  std::uint32_t keep_checkpoints = 2;  ///< At least 1.
  /// A checkpoint is also due when one worker has logged this much since the last,
  std::uint64_t log_budget_bytes = std::uint64_t{1} << 30U;
  /// or when the results of recorded calls, which the coordinator keeps, take this much memory.
  std::uint64_t history_budget_bytes = std::uint64_t{16} << 20U;
  /// The memory for one worker's log. Without it, that follows the size of a checkpoint.
  std::optional<std::uint64_t> log_memory_bytes;
  /// The run succeeds only once it has a checkpoint at the start of its last superstep,
  bool keep_final = false;
  /// which is probably this one.
  std::optional<std::uint64_t> expected_last_superstep;
};

struct RestartOptions {
  static constexpr std::uint32_t kMaxRestartsWithoutProgress = 10;

  /// Within the window. If it is not set, only the restarts since the run's last progress count.
  std::optional<std::uint32_t> max_restarts;
  Seconds window{60};
  std::uint32_t tolerated_workers = 0;  ///< How many may be dropped; fewer than all.

  std::uint32_t budget() const { return max_restarts.value_or(kMaxRestartsWithoutProgress); }
};

/// How records cross between processes of one host.
enum class Transport : std::uint8_t { kSharedMemory, kTls };

struct ClusterOptions {
  std::uint32_t nodes = 1;  ///< How many the run starts with.
  bool root_works = true;   ///< Whether the root's host is one of them.
  Seconds join_timeout{60};
  /// How many nodes ssh or a launcher starts once, including the root's. Only the root knows this.
  std::uint32_t launched_nodes = 0;

  bool rebalance = true;  ///< If not, nodes that join later get only the workers of lost ones.
  std::uint32_t root_cores = 1;
  std::uint32_t most_processes = UINT32_MAX;  ///< On one host, unless no other has room.
  bool threads_follow_cores = false;  ///< Those of each host, and not `TreeOptions::threads`.

  /// A root that has taken the run over starts soon after it has `nodes`, its own included, or else
  /// after `wait` with those that it has.
  struct Takeover {
    std::uint32_t nodes = 1;
    Seconds wait{0};
  };
  std::optional<Takeover> takeover;
};

struct TreeOptions {
  std::uint32_t workers = 1;
  std::uint32_t processes = 1;  ///< In all; at most `workers`. 0: they live in the root's process.
  std::uint32_t threads = 1;    ///< For kernels, in each process.
  /// The ordinals of GPUs of one model. None: the CPU.
  std::vector<int> devices;
  bool falls_back_to_cpu = true;  ///< When all of those have failed.
  Transport transport = Transport::kSharedMemory;
  RecoveryOptions recovery;
  RestartOptions restarts;
  Seconds heartbeat_timeout{5};
  std::optional<Seconds> superstep_timeout;
  std::optional<ClusterOptions> cluster;
  /// How long after a signal the process may still be running.
  std::optional<Seconds> grace;
  std::string wrap;  ///< For the shell: the start of a command that runs each worker process.

  /// Workers move only at a checkpoint.
  bool rebalances() const {
    return cluster && cluster->rebalance && recovery.mode != RecoveryMode::kOff;
  }
};

}  // namespace understudy::engine
