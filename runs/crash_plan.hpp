// Which crashes a check tries.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "runs/request.hpp"

namespace understudy::engine {

struct Crash {
  WorkerId worker;
  Place place;
  std::optional<std::uint64_t> checkpoint;  ///< The run's only one; nothing: it has none.
};

struct CrashPlan {
  std::vector<Crash> crashes;  ///< The earliest first.
  std::uint64_t possible = 0;
};

/// Every worker crashes in loading, in each superstep and in finishing, and again just after each
/// checkpoint that the run could have. Of more than `most`, that many are spread evenly over the
/// run, up to its end, with the workers in turn.
CrashPlan plan_crashes(std::uint32_t workers, std::uint64_t supersteps, std::uint64_t most);

}  // namespace understudy::engine
