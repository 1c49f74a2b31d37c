// Signal handling for a run that was started from the command line.
#pragma once

#include <functional>
#include <thread>

#include "runs/launch/stop_switch.hpp"

namespace understudy::engine {

/// While it lives, each SIGTERM or SIGINT leads to a call of `on_signal` on a thread of its own;
/// afterwards they do nothing, since the program is ending. A closed pipe or a file at its size
/// limit becomes an error of the write. A process has one at a time.
class StopSignals {
 public:
  /// If `on_notice` is given, SIGUSR1 leads to a call of it, after those for earlier signals.
  explicit StopSignals(std::function<void()> on_signal, std::function<void()> on_notice = {});
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

 private:
  std::jthread listener_;
};

/// The first signal stops a run at a barrier, and the second at once.
class RunSignals {
 public:
  RunSignals(StopSwitch& stop, bool quiet);

 private:
  StopSignals signals_;
};

/// Returns the same for each `understudy stop`.
std::function<void()> stop_requester(StopSwitch& stop);

/// Forces an exit unless the process ends within 10 s. A thread may be stuck where no stop request
/// reaches it, as in a call to a dead server. Exiting is as safe as being killed: the workers end
/// with this process, and the last checkpoint stays.
void exit_soon();

}  // namespace understudy::engine
