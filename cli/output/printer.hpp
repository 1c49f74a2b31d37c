// Prints messages for the user on standard error.
#pragma once

#include <string>

namespace understudy::engine {

/// Returns when the line is written, or its reader has stalled.
void say(const std::string& line);

/// Returns at once, as the threads that serve heartbeats and signals must.
void say_without_waiting(const std::string& line);

}  // namespace understudy::engine
