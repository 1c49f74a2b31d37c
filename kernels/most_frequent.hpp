// The mode of many values, as label propagation needs it.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

namespace understudy::engine {

template <class T>
auto bits_of(T value) {
  return std::bit_cast<std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>>(value);
}

/// The most frequent of some values, of which there is at least one, and the least of several such.
template <class T>
T most_frequent_by_table(std::span<const T> values) {
  struct Entry {
    T value;
    std::uint64_t count;
  };
  // A roomy table saves mispredicted probes for as long as it stays in the cache.
  constexpr std::size_t kSmall = 512;
  thread_local std::vector<Entry> entries;
  const std::size_t size = std::bit_ceil(values.size() * (values.size() < kSmall ? 4 : 2));
  entries.assign(size, Entry{});
  Entry* const table = entries.data();
  const int shift = std::countl_zero(size) + 1;
  Entry best{};
  for (const T value : values) {
    constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    std::size_t place = bits_of(value + T{0}) * kGoldenRatio >> shift;  // Both zeros hash alike.
    while ((table[place].count != 0) & (table[place].value != value))
      place = (place + 1) & (size - 1);
    const std::uint64_t count = table[place].count + 1;
    table[place] = {value, count};
    best.value =
        (count > best.count) | ((count == best.count) & (value < best.value)) ? value : best.value;
    best.count = std::max(count, best.count);
  }
  return best.value;
}

/// The same for `values` at the places `first` and `second`.
template <class T>
T most_frequent(const T* values, std::span<const std::uint32_t> first,
                std::span<const std::uint32_t> second) {
  // Fetched on their own, the values' cache misses overlap.
  thread_local std::vector<T> buffer;
  const std::size_t size = first.size() + second.size();
  if (buffer.size() < size) buffer.resize(size);
  const auto fetch = [values](std::uint32_t place) { return values[place]; };
  const std::span<T> all(buffer.data(), size);
  std::ranges::transform(second, std::ranges::transform(first, all.begin(), fetch).out, fetch);

  // After a few rounds one label holds a majority nearly everywhere.
  const T guess = all.front() == all.back() ? all.front() : all[size / 2];
  std::size_t count = 0;
  for (const T value : all) count += value == guess ? 1 : 0;
  return 2 * count > size ? guess : most_frequent_by_table<T>(all);
}

}  // namespace understudy::engine
