// `join` and `keygen`. Each returns the exit status.
#pragma once

#include <span>
#include <string>

#include "runs/join.hpp"

namespace understudy::engine {

int join_command(const std::string& command, std::span<const std::string> words);

/// What `join` does once its words are read, and `run` on any but the first host of a launch.
int serve_as_node(JoinRequest request, bool quiet, bool ends_with_input = false);

int keygen_command(const std::string& command, std::span<const std::string> words);

}  // namespace understudy::engine
