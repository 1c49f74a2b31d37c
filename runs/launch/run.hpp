// Launching a run, in five steps: resolve, identify, lock, execute and publish.
#pragma once

#include <span>

#include "base/files/file_system.hpp"
#include "runs/launch/event_stream.hpp"
#include "runs/launch/request.hpp"
#include "runs/launch/stop_switch.hpp"

namespace understudy::engine {

class Recorder;

/// Runs a job, and sends `events` every event except the final one. It throws nothing and installs
/// no signal handler. Worker processes use the real file system, whatever `files` is. The caller
/// ends the `recorder`, if there is one.
RunEnd run(const RunRequest& request, FileSystem& files, EventStream& events, StopSwitch& stop,
           Recorder* recorder = nullptr);

/// Call it first in `main`. It never returns in a process that a run started for its workers.
void serve_if_worker_process(std::span<const detail::JobType> jobs);

}  // namespace understudy::engine
