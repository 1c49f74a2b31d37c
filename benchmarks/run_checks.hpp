// Whether a run has done what its time is said to measure.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "benchmarks/child_run.hpp"

namespace understudy::harness {

/// The first difference in the bytes of their outputs or in their figures; empty if there is none.
std::string difference_between(const ChildRun& reference, const ChildRun& run);

/// A drill of which the run shows no sign.
std::optional<engine::Drill> idle_drill(std::vector<engine::Drill> drills, const ChildRun& run);

}  // namespace understudy::harness
