// What every command of a program needs around it.
#pragma once

#include <functional>

namespace understudy::engine {

/// Prepares the process, and returns the exit status of `command`. If that throws, it prints the
/// error.
int as_program(const std::function<int()>& command);

}  // namespace understudy::engine
