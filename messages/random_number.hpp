// Numbers for ids and names that no other process, on any host, may choose too.
#pragma once

#include <cstdint>

namespace understudy::engine {

std::uint64_t random_number();

}  // namespace understudy::engine
