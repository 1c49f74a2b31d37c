// `bench`, for one job.
#pragma once

#include <span>
#include <string>

#include "understudy/main.hpp"

namespace understudy::engine {

/// `command` is what stood before `words`. Returns the exit status, or throws as a run ends.
int bench_command(const std::string& command, const detail::JobType& type,
                  std::span<const std::string> words);

}  // namespace understudy::engine
