// `understudy devices`: the GPUs that this program finds, and the jobs that can use them.
#pragma once

#include <span>
#include <string>

#include "understudy/main.hpp"

namespace understudy::engine {

/// Returns the exit status: 69 if no GPU is usable.
int devices_command(const std::string& command, std::span<const detail::JobType> jobs,
                    std::span<const std::string> words);

}  // namespace understudy::engine
