// One traced run of a check, in a temporary folder.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "runs/crash_plan.hpp"
#include "runs/run.hpp"
#include "runs/trace.hpp"

namespace understudy::engine {

struct Trial {
  RunEnd end;
  Trace trace;
  /// All that the user gets from the run, each under the words that a message would use for it.
  std::map<std::string, std::string> products;
};

/// It sets the request's outputs, run directory and recovery. The crash is a SIGKILL if the workers
/// have processes, and else an exception. Throws FatalError if there is no temporary folder.
Trial run_trial(RunRequest request, const std::optional<Crash>& crash, StopSwitch& stop);

}  // namespace understudy::engine
