#include "kernels/radix_sort.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <utility>

namespace understudy::engine {
namespace {

constexpr unsigned kPasses = 3;
constexpr unsigned kMostDigitBits = 11;

// Below this, clearing the counters takes longer than comparing.
constexpr std::size_t kFewKeys = 128;

std::uint32_t key_of(std::uint32_t key) { return key; }
std::uint32_t key_of(const WeightedKey& key) { return key.key; }

}  // namespace

template <class Key>
std::span<const Key> radix_sort(std::span<Key> keys, std::span<Key> spare, unsigned bits) {
  if (keys.size() < kFewKeys || keys.size() > std::numeric_limits<std::uint32_t>::max()) {
    std::ranges::sort(keys, {}, [](const Key& key) { return key_of(key); });
    return keys;
  }
  const unsigned digit_bits = (bits + kPasses - 1) / kPasses;
  const std::uint32_t mask = (1U << digit_bits) - 1;
  std::array<std::array<std::uint32_t, 1U << kMostDigitBits>, kPasses> places{};
  for (const Key& item : keys) {
    std::uint32_t key = key_of(item);
    for (auto& counts : places) {
      ++counts[key & mask];
      key >>= digit_bits;
    }
  }
  spare = spare.first(keys.size());
  unsigned shift = 0;
  for (auto& next : places) {
    std::exclusive_scan(next.begin(), next.begin() + mask + 1, next.begin(), std::uint32_t{0});
    for (const Key key : keys) spare[next[key_of(key) >> shift & mask]++] = key;
    std::swap(keys, spare);
    shift += digit_bits;
  }
  return keys;
}

template std::span<const std::uint32_t> radix_sort(std::span<std::uint32_t>,
                                                   std::span<std::uint32_t>, unsigned);
template std::span<const WeightedKey> radix_sort(std::span<WeightedKey>, std::span<WeightedKey>,
                                                 unsigned);

}  // namespace understudy::engine
