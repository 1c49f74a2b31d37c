// The `join` and `keygen` commands, for runs on several hosts. Each returns the exit status.
#pragma once

#include <span>
#include <string>

#include "runs/cluster/join.hpp"

namespace understudy::engine {

int join_command(const std::string& command, std::span<const std::string> words);

/// Serves as a node until the run ends. Under a launcher, `run` calls it on every rank except 0.
int serve_as_node(JoinRequest request, bool quiet, bool ends_with_input = false);

int keygen_command(const std::string& command, std::span<const std::string> words);

}  // namespace understudy::engine
