// `check`, for one job.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "understudy/main.hpp"

namespace understudy::engine {

/// Those that `check` has for every job.
std::vector<Option> common_check_options();

/// `command` is what stood before `words`. Returns the exit status. Throws InputError.
int check_command(const std::string& command, const detail::JobType& type,
                  std::span<const std::string> words);

}  // namespace understudy::engine
