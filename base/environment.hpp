// Reads environment variables.
#pragma once

#include <cstdlib>
#include <string>

namespace understudy::engine {

/// Empty if it is not set.
inline std::string variable(const char* name) {
  const char* text = ::secure_getenv(name);
  return text == nullptr ? "" : text;
}

}  // namespace understudy::engine
