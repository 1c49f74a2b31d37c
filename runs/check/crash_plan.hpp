// Which crashes a check tries.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "runs/launch/request.hpp"

namespace understudy::engine {

struct Crash {
  WorkerId worker;
  Place place;
  std::optional<std::uint64_t> checkpoint;  ///< The superstep of the run's only checkpoint, if any.
  /// If set, the crash is inside this collective of the superstep, and not at its end.
  std::optional<std::uint64_t> collective;
  bool before_publishing = false;
};

struct CrashPlan {
  std::vector<Crash> crashes;  ///< The earliest first.
  std::uint64_t possible = 0;
};

/// Crashes every worker in loading, in each superstep, in finishing, and just after each possible
/// checkpoint. If that is more than `most` crashes, takes `most` of them, spread evenly up to the
/// end of the run and rotating through the workers.
CrashPlan plan_crashes(std::uint32_t workers, std::uint64_t supersteps, std::uint64_t most);

/// Moves every second crash in a superstep that calls collectives into one of those, before or
/// after the worker has published its part. `collectives` holds their count for each superstep.
void aim_at_collectives(CrashPlan& plan, const std::vector<std::uint64_t>& collectives);

}  // namespace understudy::engine
