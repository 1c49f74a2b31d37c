// Reports a crash of a worker process to its node supervisor: which worker ran, and a stack trace.
#pragma once

#include <array>
#include <csignal>
#include <string_view>

#include "messages/protocol/failure.hpp"

namespace understudy::engine {

inline constexpr std::array kCrashSignals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};

/// From now on a crash or a call to exit writes to `fd`, a pipe, before it ends the process.
void install_crash_handler(int fd);

/// Sets the culprit, place and stack trace of `failure`, as far as `report` has them.
void read_crash_report(std::string_view report, Failure& failure);

}  // namespace understudy::engine
