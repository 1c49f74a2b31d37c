// `run`, for one job.
#pragma once

#include <span>
#include <string>

#include "understudy/main.hpp"

namespace understudy::engine {

/// `command` is what stood before `words`. Returns the exit status, or ends the process with it if
/// job code is still running. It throws only before the files of --events and --report are open.
int run_command(const std::string& command, const detail::JobType& type,
                std::span<const std::string> words);

}  // namespace understudy::engine
