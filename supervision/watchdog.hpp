// Finds frozen processes and job code that hangs.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "actors/board.hpp"
#include "messages/node_protocol.hpp"
#include "supervision/placement.hpp"

namespace understudy::engine {

/// How often the watchdog looks. A process beats twice as often.
Seconds watchdog_tick(const TreeOptions& options);

/// Whether ticks that add up to `silent` without a heartbeat make one too many.
bool is_overdue(Seconds silent, const TreeOptions& options);

/// It counts its own ticks and reads no clock, so time in which the whole run was suspended is held
/// against nobody.
class Watchdog {
 public:
  Watchdog(const TreeOptions& options, Board& board);

  /// A process has been started.
  void watch(ProcessId process);

  /// Call it for each running process at each tick. Returns the failure to kill it for, if any.
  ///
  /// A heartbeat waits behind the process's other messages and competes with all of its threads. So
  /// a process also counts as alive if `is_busy` says that it has been at work since the last tick.
  std::optional<Failure> tick(ProcessId process, const std::function<bool()>& is_busy);

  /// Adds what it knows of the process's workers, if that has ever beaten.
  void describe(ProcessId process, node::Health& health) const;

 private:
  struct Pulse {
    std::vector<WorkerId> workers;
    std::uint64_t beats = 0;
    bool started = false;
    Seconds silent{0};
  };

  struct Work {
    std::optional<Board::Call> call;
    Seconds busy{0};
  };

  std::optional<Failure> check_work(WorkerId worker);

  TreeOptions options_;
  Seconds tick_;
  Board* board_;
  std::vector<Pulse> pulses_;
  std::vector<Work> work_;
};

}  // namespace understudy::engine
