// `UnionFind`: disjoint sets that all calls of a kernel can join at once.
#pragma once

#include <cstdint>

#include "understudy/host_loops.hpp"
#include "understudy/kernel.hpp"

namespace understudy {
namespace detail {

// It halves no path: that could put an ancestor back where another thread has put the root.
struct PointAtRoot {
  UNDERSTUDY_HOST_DEVICE void operator()(std::size_t member) const {
    std::uint32_t up = parents[member];
    for (std::uint32_t next = parents[up]; next != up; next = parents[up]) up = next;
    parents[member] = up;
  }

  View<std::uint32_t> parents;
};

}  // namespace detail

/// A view of an array that holds each member's parent. A parent is never greater than its child, so
/// the root of a set is its least member, in whatever order the set was joined.
class UnionFind {
 public:
  /// Each member starts as its own parent, unless earlier calls have joined it.
  explicit UnionFind(View<std::uint32_t> parents)
      : parents_(parents), other_threads_(host_threads() - 1) {}

  UNDERSTUDY_HOST_DEVICE std::uint32_t parent(std::uint32_t member) const {
#ifdef __CUDA_ARCH__
    // A stale parent is still an ancestor, and `link` notices a stale root.
    return parents_[member];
#else
    return __atomic_load_n(&parents_[member], __ATOMIC_RELAXED);
#endif
  }

  /// Halves the path on its way.
  UNDERSTUDY_HOST_DEVICE std::uint32_t root(std::uint32_t member) const {
    for (;;) {
      const std::uint32_t up = parent(member);
      const std::uint32_t next = parent(up);
      if (up == next) return up;
      set_parent(member, next);
      member = next;
    }
  }

  /// Returns a member of the joined set, most often its root. Joining that to a third is fastest.
  UNDERSTUDY_HOST_DEVICE std::uint32_t join(std::uint32_t a, std::uint32_t b) const {
    if (parent(a) == b) return b;
    for (a = root(a), b = root(b); a != b; a = root(a), b = root(b)) {
      const std::uint32_t high = a < b ? b : a;
      a = a < b ? a : b;
      b = link(high, a);
      if (b == high) break;
    }
    return a;
  }

  /// Makes every member a child of its root. Call it from a hook.
  template <class Index = std::size_t>
  void flatten() const {
    if (detail::current_device != nullptr) {
      return for_each_index(Index{parents_.size()}, detail::PointAtRoot{parents_});
    }
    std::uint32_t* const parents = parents_.data();
    for (Index at = 0, size = parents_.size(); at < size; ++at) parents[at] = parents[parents[at]];
  }

 private:
  UNDERSTUDY_HOST_DEVICE void set_parent(std::uint32_t member, std::uint32_t up) const {
#ifdef __CUDA_ARCH__
    parents_[member] = up;
#else
    __atomic_store_n(&parents_[member], up, __ATOMIC_RELAXED);
#endif
  }

  // Gives `high` the parent `low` if it is still a root. Returns the parent that it had.
  UNDERSTUDY_HOST_DEVICE std::uint32_t link(std::uint32_t high, std::uint32_t low) const {
#ifdef __CUDA_ARCH__
    return atomicCAS(&parents_[high], high, low);
#else
    if (other_threads_ == 0) {
      parents_[high] = low;
      return high;
    }
    __atomic_compare_exchange_n(&parents_[high], &high, low, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
    return high;
#endif
  }

  View<std::uint32_t> parents_;
  std::size_t other_threads_;
};

}  // namespace understudy
