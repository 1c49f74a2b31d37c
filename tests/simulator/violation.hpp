#pragma once

#include <stdexcept>

namespace understudy::engine::simulation {

/// Ends the schedule, unless a promise of the protocol holds.
inline void require(bool holds, const char* violation) {
  if (!holds) throw std::runtime_error(violation);
}

}  // namespace understudy::engine::simulation
