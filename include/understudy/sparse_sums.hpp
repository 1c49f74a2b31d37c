// `SparseSums`: sums by key on one thread, such as the weight from a vertex to each community.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "understudy/detail/array.hpp"

namespace understudy {

/// A sparse accumulator. It takes 8 bytes for each possible key, but time only for those in use.
class SparseSums {
 public:
  /// For the keys from 0 to `keys - 1`.
  explicit SparseSums(std::size_t keys) : sums_(keys) {}

  /// Adds `value(i)` to the sum of `key(i)`, for each i below `count`.
  template <class Key, class Value>
  void add(std::size_t count, const Key& key, const Value& value) {
    if (keys_.size() < used_ + count) keys_.resize(2 * (used_ + count));
    double* const sums = sums_.data();
    std::uint32_t* next = keys_.data() + used_;
    // The keys are read first, so that their cache misses overlap. No branch asks if a key is new.
    std::uint32_t* const all = next;
    for (std::size_t i = 0; i < count; ++i) all[i] = key(i);
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t at = all[i];
      const double before = sums[at];
      *next = at;
      next += std::bit_cast<std::uint64_t>(before) == 0 ? 1 : 0;
      sums[at] = before + value(i);
    }
    used_ = next - keys_.data();
  }

  double operator[](std::uint32_t key) const { return sums_[key]; }

  /// Calls `visit(key, sum)` for each sum that is not zero, in the order in which their keys first
  /// came, and sets it to zero.
  template <class Visit>
  void drain(const Visit& visit) {
    for (std::size_t i = 0, used = std::exchange(used_, 0); i < used; ++i) {
      const double sum = std::exchange(sums_[keys_[i]], 0);
      if (sum != 0) visit(keys_[i], sum);
    }
  }

 private:
  detail::Array<double> sums_;
  std::vector<std::uint32_t> keys_;
  std::size_t used_ = 0;
};

}  // namespace understudy
