// Finds frozen processes and job code that hangs.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "actors/runtime/shared_status.hpp"
#include "messages/protocol/node_messages.hpp"
#include "supervision/core/placement.hpp"

namespace understudy::engine {

/// How often the watchdog looks. A process beats twice as often.
Seconds watchdog_tick(const TreeOptions& options);

/// Whether the heartbeat timeout has passed, after ticks without a beat that add up to `silent`.
bool is_overdue(Seconds silent, const TreeOptions& options);

/// It counts its own ticks and reads no clock, so suspending the whole run causes no timeout.
class Watchdog {
 public:
  Watchdog(const TreeOptions& options, SharedStatus& shared_status);

  /// Call it each time that the process is started.
  void watch(ProcessId process);

  /// Call it for each running process at each tick. Returns the failure to kill it for, if any.
  ///
  /// A heartbeat waits behind the process's other messages and competes with all of its threads. So
  /// a process also counts as alive if `is_busy` says that it has been at work since the last tick.
  std::optional<Failure> tick(ProcessId process, const std::function<bool()>& is_busy);

  /// Adds the health of the process's workers, once the process has sent a heartbeat.
  void describe(ProcessId process, node::Health& health) const;

 private:
  struct ProcessState {
    std::vector<WorkerId> workers;
    std::uint64_t beats = 0;
    bool started = false;
    Seconds silent{0};
  };

  struct Work {
    std::optional<SharedStatus::Call> call;
    Seconds busy{0};
  };

  std::optional<Failure> check_work(WorkerId worker);

  TreeOptions options_;
  Seconds tick_;
  SharedStatus* shared_status_;
  std::vector<ProcessState> processes_;
  std::vector<Work> work_;
};

}  // namespace understudy::engine
