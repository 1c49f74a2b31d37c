// Counts of small keys, kept by all the kernel threads at once.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "graph/partition.hpp"
#include "kernels/threads.hpp"

namespace understudy::engine {

/// Keys come in no order, so cache misses dominate. The low byte of each count is therefore kept
/// apart, in a table of a quarter of the size.
class KeyCounts {
 public:
  explicit KeyCounts(std::size_t keys) : low_(keys), high_(keys) {}

  /// Calls `work(add)`, where `add(key)` counts one. It is atomic only if there are several
  /// threads, since that takes several times as long.
  template <class Work>
  void count(const Work& work) {
    if (kernel_threads() == 1) {
      work([low = low_.data(), high = high_.data()](std::uint32_t key) {
        if (++low[key] == 0) ++high[key];
      });
    } else {
      work([low = low_.data(), high = high_.data()](std::uint32_t key) {
        if (++std::atomic_ref(low[key]) == 0) ++std::atomic_ref(high[key]);
      });
    }
  }

  /// For the key that will be counted `kAhead` later.
  static constexpr std::size_t kAhead = 32;
  void prefetch(std::uint32_t key) const { __builtin_prefetch(&low_[key], 1); }

  std::uint64_t operator[](std::size_t key) const {
    return std::uint64_t{high_[key]} << 8 | low_[key];
  }

 private:
  Array<std::uint8_t> low_;
  Array<std::uint32_t> high_;
};

}  // namespace understudy::engine
