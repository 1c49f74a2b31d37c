// One worker of a failed run, run again alone in this process.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "runs/launch/request.hpp"
#include "runs/registry/registry.hpp"

namespace understudy::engine {

struct ReplayRequest {
  detail::JobType job;
  RunEntry run;
  WorkerId worker;
  std::optional<std::uint64_t> until;  ///< The last superstep to run.
  std::uint32_t threads = 1;
  std::function<void(const std::string&)> inform;
};

/// A job that crashes takes this process with it. Throws InputError if the run has kept too little.
RunEnd replay(const ReplayRequest& request);

}  // namespace understudy::engine
