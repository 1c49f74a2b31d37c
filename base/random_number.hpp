// Random numbers for ids and names that must be unique across processes and hosts.
#pragma once

#include <cstdint>

namespace understudy::engine {

std::uint64_t random_number();

}  // namespace understudy::engine
