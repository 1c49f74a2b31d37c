// A sort for runs of small numbers that fit the cache.
#pragma once

#include <cstdint>
#include <span>

namespace understudy::engine {

struct WeightedKey {
  std::uint32_t key;
  double weight;
};

/// Sorts `keys`, which are below 2^`bits`. `spare` is at least as long. Returns the sorted keys,
/// which are in one of the two. `Key` is `std::uint32_t` or `WeightedKey`.
template <class Key>
std::span<const Key> radix_sort(std::span<Key> keys, std::span<Key> spare, unsigned bits);

}  // namespace understudy::engine
