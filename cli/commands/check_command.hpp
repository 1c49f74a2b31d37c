// The `check` command, which tests that a job gives the same result after a crash.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/options/arguments.hpp"
#include "understudy/main.hpp"

namespace understudy::engine {

std::vector<Option> common_check_options();

/// `command` is the command line before `words`. Returns the exit status. Throws InputError.
int check_command(const std::string& command, const detail::JobType& type,
                  std::span<const std::string> words);

}  // namespace understudy::engine
