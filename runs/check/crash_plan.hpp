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
};

struct CrashPlan {
  std::vector<Crash> crashes;  ///< The earliest first.
  std::uint64_t possible = 0;
};

/// Crashes every worker in loading, in each superstep, in finishing, and just after each possible
/// checkpoint. If that is more than `most` crashes, takes `most` of them, spread evenly up to the
/// end of the run and rotating through the workers.
CrashPlan plan_crashes(std::uint32_t workers, std::uint64_t supersteps, std::uint64_t most);

}  // namespace understudy::engine
