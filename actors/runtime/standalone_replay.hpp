// Replays one worker alone, on the caller's thread, from its checkpoint and the stored logs.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "actors/runtime/job_services.hpp"
#include "persistence/kept_replay.hpp"

namespace understudy::engine {

struct ReplayPlan {
  JobServices services;
  RunStore store;
  KeptReplay kept;
  WorkerId worker;
  std::optional<std::uint64_t> until;  ///< The last superstep to run.
  std::function<void(const std::string&)> inform;
  std::function<void(Place)> on_place;  ///< Before each call into the job.
};

/// Writes no output and sends nothing. The job's exceptions propagate. Throws InputError if
/// something that the replay needs was not stored.
void replay_alone(const ReplayPlan& plan);

}  // namespace understudy::engine
