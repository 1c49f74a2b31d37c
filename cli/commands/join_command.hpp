// The `join` and `keygen` commands, for runs on several hosts. Each returns the exit status.
#pragma once

#include <span>
#include <string>

#include "cli/commands/cluster_host.hpp"

namespace understudy::engine {

int join_command(const std::string& command, const JobFinder& find_job,
                 std::span<const std::string> words);

int keygen_command(const std::string& command, std::span<const std::string> words);

}  // namespace understudy::engine
