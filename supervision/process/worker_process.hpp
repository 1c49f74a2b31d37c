// The life of a worker process, from exec to exit.
#pragma once

#include <functional>
#include <string>

#include "actors/runtime/job_services.hpp"

namespace understudy::engine {

/// Call it first in `main`. In a process that a tree started it serves that tree and never
/// returns; in any other it returns at once.
void serve_as_worker_process(
    const std::function<JobServices(const std::string& job_description)>& make_services);

}  // namespace understudy::engine
