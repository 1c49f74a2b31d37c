// Disjoint sets that all the kernel threads can join at once.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <utility>

namespace understudy::engine {

/// A parent is never greater than its child, so a set's root is its least member, in whatever order
/// it was joined. `kShared` says whether other threads work on the same `parents`.
template <bool kShared>
class UnionFind {
 public:
  explicit UnionFind(std::span<std::uint32_t> parents) : parents_(parents.data()) {}

  /// Halves the path on its way.
  std::uint32_t root(std::uint32_t member) const {
    for (std::uint32_t up = parent(member), next = parent(up);;
         up = parent(member), next = parent(up)) {
      if (up == next) return up;
      std::atomic_ref(parents_[member]).store(next, std::memory_order_relaxed);
      member = next;
    }
  }

  /// Returns a member of the joined set, most often its root.
  std::uint32_t join(std::uint32_t low, std::uint32_t high) const {
    if (parent(low) == high) return high;
    for (low = root(low), high = root(high); low != high; low = root(low), high = root(high)) {
      if (low > high) std::swap(low, high);
      if constexpr (!kShared) parents_[high] = low;
      if (!kShared || std::atomic_ref(parents_[high]).compare_exchange_strong(high, low)) break;
    }
    return low;
  }

  std::uint32_t parent(std::uint32_t member) const {
    return std::atomic_ref(parents_[member]).load(std::memory_order_relaxed);
  }

 private:
  std::uint32_t* parents_;
};

/// Makes every member a child of its root.
inline void flatten(std::span<std::uint32_t> parents) {
  for (std::uint32_t& parent : parents) parent = parents[parent];
}

}  // namespace understudy::engine
