#pragma once

#include <stdexcept>
#include <string>

namespace understudy::engine {

/// Checked in every build: a broken invariant must end the run, not bend its result.
inline void invariant(bool holds, const char* what) {
  if (!holds) throw std::logic_error(std::string("internal error: expected that ") + what);
}

}  // namespace understudy::engine
