// Starts a worker process by running this same executable again.
#pragma once

#include <sys/types.h>

#include <array>
#include <csignal>
#include <string>
#include <vector>

namespace understudy::engine {

/// Signals that a terminal or a scheduler sends to all of a run's processes, and that only the root
/// is to act on; and those that stand for errors which the failed call reports anyway.
inline constexpr std::array kIgnoredSignals{SIGINT, SIGTERM, SIGPIPE, SIGXFSZ};

/// The child has this process's arguments and environment, with `variable` (NAME=VALUE) added. It
/// reads nothing, prints to `output_fd`, inherits `kept_fds`, starts with `kIgnoredSignals`
/// ignored, and gets SIGKILL when the calling thread ends. Throws std::system_error.
///
/// Unless `wrap` is empty, the child is that shell command, with this program as its arguments.
pid_t spawn_this_program(const std::string& variable, int output_fd,
                         const std::vector<int>& kept_fds, const std::string& wrap);

}  // namespace understudy::engine
