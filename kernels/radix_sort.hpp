// A sort for runs of small numbers that fit the cache.
#pragma once

#include <cstdint>
#include <span>

namespace understudy::engine {

/// Sorts `keys`, which are below 2^`bits`. `spare` is at least as long. Returns the sorted keys,
/// which are in one of the two.
std::span<const std::uint32_t> radix_sort(std::span<std::uint32_t> keys,
                                          std::span<std::uint32_t> spare, unsigned bits);

}  // namespace understudy::engine
