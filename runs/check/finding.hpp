// How two trials differ, and what a user is told about it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "runs/check/trial.hpp"
#include "understudy/check.hpp"

namespace understudy::engine {

struct Difference {
  std::uint64_t superstep = 0;
  std::optional<WorkerId> worker;
  std::string text;  ///< A clause that says where and what.
};

/// Nothing if `other` did all that `reference` did, as far as other workers and the user can see.
std::optional<Difference> find_difference(const Trial& reference, const Trial& other,
                                          const Comparison& comparison);

CheckResult not_repeatable(const Difference& difference);
CheckResult depends_on_threads(const Difference& difference, std::uint32_t threads,
                               std::uint32_t other_threads);
CheckResult changed_by(const Crash& crash, Difference difference, bool killed);

}  // namespace understudy::engine
