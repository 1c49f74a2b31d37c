// How long a graph takes to load: with numbers and with text for ids, and at two sizes.
#pragma once

#include <string>

#include "benchmarks/suite/suite.hpp"

namespace understudy::benchmarks {

struct LoadSettings {
  std::string folder;  ///< For the rewritten graphs and the runs' files.
};

void compare_loads(const Settings& settings, const LoadSettings& load);

}  // namespace understudy::benchmarks
