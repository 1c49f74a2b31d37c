// What the root asks of a job before its run starts.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "runs/job_description.hpp"

namespace understudy::engine {

/// All that a checkpoint's bytes depend on: each state, aggregate and channel, with its type.
std::map<std::string, std::string> declared_by(Job& job);

struct Consultation {
  std::optional<std::uint64_t> expected_supersteps;
  std::map<std::string, std::string> declared;
};

/// Calls `Job::before_run`, and changes `job` as that asks. Throws Skipped, or what the hook
/// throws.
Consultation consult(const RunRequest& request, JobDescription& job);

}  // namespace understudy::engine
