// Launching a run, seeing it through and publishing its result.
#pragma once

#include <mutex>
#include <span>

#include "persistence/file_system.hpp"
#include "runs/event_stream.hpp"
#include "runs/request.hpp"

namespace understudy::engine {

/// Carries requests to stop from any thread, though not from a signal handler, to one run. The
/// first checkpoints at the next barrier and then stops; the second stops at once.
class StopSwitch {
 public:
  void press();
  bool pressed() const;

  /// Passes on every press, earlier ones too, until it is called with null.
  void connect(Tree* tree);

 private:
  mutable std::mutex mutex_;
  int presses_ = 0;
  Tree* tree_ = nullptr;
};

/// Runs a job to its end, and tells `events` of all but that end. It throws nothing and installs no
/// signal handler. Worker processes use the real file system, whatever `files` is.
RunEnd run(const RunRequest& request, FileSystem& files, EventStream& events, StopSwitch& stop);

/// Call it first in `main`. It never returns in a process that a run started for its workers.
void serve_if_worker_process(std::span<const detail::JobType> jobs);

}  // namespace understudy::engine
