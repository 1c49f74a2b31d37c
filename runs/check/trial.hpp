// One traced run of a check, in a temporary folder.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>

#include "runs/check/crash_plan.hpp"
#include "runs/check/trace.hpp"
#include "runs/launch/run.hpp"

namespace understudy::engine {

/// Something that the user gets from a run. Snapshots come first, from the earliest on.
struct Product {
  static constexpr std::uint64_t kAtTheEnd = std::numeric_limits<std::uint64_t>::max();

  std::uint64_t superstep = kAtTheEnd;
  std::string name;  ///< As in a message.

  auto operator<=>(const Product&) const = default;
};

struct Trial {
  RunEnd end;
  Trace trace;
  std::map<Product, std::string> products;
};

/// It sets the request's outputs, run directory and recovery. The crash is a SIGKILL if the workers
/// have processes, and else an exception. Throws FatalError if there is no temporary folder.
Trial run_trial(RunRequest request, const std::optional<Crash>& crash, StopSwitch& stop);

}  // namespace understudy::engine
