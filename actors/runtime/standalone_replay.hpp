// Replays one worker alone, on the caller's thread, from its checkpoint and log.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "actors/runtime/job_services.hpp"
#include "messages/protocol/worker_messages.hpp"

namespace understudy::engine {

struct ReplayPlan {
  JobServices services;
  RunStore store;
  WorkerCommand start;                 ///< It holds a `Start`.
  std::optional<std::uint64_t> until;  ///< The last superstep to run.
  std::function<void(const std::string&)> inform;
  std::function<void(Place)> on_place;  ///< Before each call into the job.
};

/// Writes no output and sends nothing. The job's exceptions propagate. Throws InputError if
/// something that the replay needs was not stored.
void replay_alone(const ReplayPlan& plan);

}  // namespace understudy::engine
