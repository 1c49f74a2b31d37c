// What a crashing worker process leaves for its node supervisor: whose code ran, and a stack trace.
#pragma once

#include <array>
#include <csignal>
#include <string_view>

#include "messages/failure.hpp"

namespace understudy::engine {

inline constexpr std::array kCrashSignals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};

/// From now on a crash or a call to exit writes to `fd`, a pipe, before it ends the process.
void leave_last_words_in(int fd);

/// Sets the culprit, place and stack trace of `failure`, as far as `words` give them.
void read_last_words(std::string_view words, Failure& failure);

}  // namespace understudy::engine
