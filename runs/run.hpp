// Launching a run, seeing it through and publishing its result.
#pragma once

#include <functional>
#include <mutex>
#include <span>
#include <utility>

#include "persistence/file_system.hpp"
#include "runs/event_stream.hpp"
#include "runs/request.hpp"

namespace understudy::engine {

class Recorder;

/// Carries requests to stop from any thread, though not from a signal handler, to one run. The
/// first checkpoints at the next barrier and then stops; the second stops at once.
class StopSwitch {
 public:
  /// Passes on every press, earlier ones too, while it lives.
  class Connection {
   public:
    Connection(StopSwitch& from, std::function<void()> to) : from_(from) {
      from.connect(std::move(to));
    }
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection() { from_.connect(nullptr); }

   private:
    StopSwitch& from_;
  };

  void press();
  bool pressed() const;

 private:
  void connect(std::function<void()> stop);

  mutable std::mutex mutex_;
  int presses_ = 0;
  std::function<void()> stop_;
};

/// Runs a job to its end, and tells `events` of all but that end. It throws nothing and installs no
/// signal handler. Worker processes use the real file system, whatever `files` is. The caller
/// ends the `recorder`, if there is one.
RunEnd run(const RunRequest& request, FileSystem& files, EventStream& events, StopSwitch& stop,
           Recorder* recorder = nullptr);

/// Call it first in `main`. It never returns in a process that a run started for its workers.
void serve_if_worker_process(std::span<const detail::JobType> jobs);

}  // namespace understudy::engine
