// Checking that a job gives the same result with and without crashes.
#pragma once

#include <cstdint>
#include <functional>

#include "runs/launch/run.hpp"
#include "understudy/check.hpp"

namespace understudy::engine {

struct CheckRequest {
  /// By default each worker gets its own process, so that a kill loses only that worker's statics.
  RunRequest run;
  std::uint64_t max_crashes = 200;
  /// Called with the number of crashes to try, once the runs without faults agree.
  std::function<void(std::size_t crashes)> on_start;
};

struct CheckEnd {
  CheckResult result;
  RunStatus status = RunStatus::kFailed;  ///< For the exit status; a finding is a failure.
};

/// It throws nothing.
CheckEnd check_crashes(CheckRequest request, StopSwitch& stop);

/// The result of a check whose job cannot be run.
CheckEnd cannot_check(const RunEnd& end);

}  // namespace understudy::engine
