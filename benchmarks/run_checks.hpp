// Checks that a timed run gave the right result, and that its injected faults fired.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "benchmarks/child_run.hpp"

namespace understudy::harness {

/// The first difference in the bytes of their outputs or in their figures; empty if there is none.
std::string difference_between(const ChildRun& reference, const ChildRun& run);

/// An injected fault of which the run shows no sign.
std::optional<engine::FaultSpec> unfired_fault(std::vector<engine::FaultSpec> faults,
                                               const ChildRun& run);

}  // namespace understudy::harness
