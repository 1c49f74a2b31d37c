// A timeline in the JSON format of Chrome's traces, which Perfetto opens.
#pragma once

#include <string>

#include "reports/timeline.hpp"

namespace understudy::engine {

std::string perfetto_trace(const Timeline& timeline, const std::string& job);

}  // namespace understudy::engine
