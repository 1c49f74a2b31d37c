#pragma once

#include <cstdint>
#include <set>

namespace understudy::engine {

/// Shuts down this process's loopback connections that have one of `ports` at either end, so that
/// both ends see them close. CAF has no call for this.
void shut_down_connections(const std::set<std::uint16_t>& ports);

}  // namespace understudy::engine
