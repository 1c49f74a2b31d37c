#pragma once

#include <chrono>

namespace understudy::engine {

using Seconds = std::chrono::duration<double>;

}  // namespace understudy::engine
