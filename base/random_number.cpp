#include "base/random_number.hpp"

#include <random>

namespace understudy::engine {

std::uint64_t random_number() {
  std::random_device source;
  return std::uniform_int_distribution<std::uint64_t>()(source);
}

}  // namespace understudy::engine
