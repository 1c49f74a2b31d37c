// Assertions that are checked in every build: a broken invariant must never corrupt a result.
#pragma once

#include <stdexcept>
#include <string>

namespace understudy::engine {

inline void invariant(bool holds, const char* what) {
  if (!holds) throw std::logic_error(std::string("internal error: expected that ") + what);
}

}  // namespace understudy::engine
