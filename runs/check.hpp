// Checking that a job gives the same result with and without crashes.
#pragma once

#include <cstdint>
#include <functional>

#include "runs/run.hpp"
#include "understudy/check.hpp"

namespace understudy::engine {

struct CheckRequest {
  /// Without a count of processes, each worker gets its own, so that a kill takes only its statics.
  RunRequest run;
  std::uint64_t max_crashes = 200;
  /// Told how many crashes will be tried, once the runs without faults agree.
  std::function<void(std::size_t crashes)> on_start;
};

struct CheckEnd {
  CheckResult result;
  RunStatus status = RunStatus::kFailed;  ///< For the exit status; a finding is a failure.
};

/// It throws nothing.
CheckEnd check_crashes(CheckRequest request, StopSwitch& stop);

/// The end of a check whose job cannot be run.
CheckEnd cannot_check(const RunEnd& end);

}  // namespace understudy::engine
