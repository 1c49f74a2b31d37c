// What the root asks of a job before its run starts.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "runs/declarations.hpp"
#include "runs/job_description.hpp"

namespace understudy::engine {

struct Consultation {
  std::optional<std::uint64_t> expected_supersteps;
  Declarations declared;
  std::set<std::string> changeable;  ///< The options of the parameters that may differ on resume.
};

/// Calls `Job::before_run`, and changes `job` as that asks. Throws Skipped, or what the hook
/// throws.
Consultation consult(const RunRequest& request, JobDescription& job);

}  // namespace understudy::engine
