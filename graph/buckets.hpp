// The queue of delta-stepping, with no delta to choose.
//
// A value's bucket is the leading bits of its floating-point form, so a bucket is about a 500th as
// wide as its values are large, whatever their unit. Whole numbers below 1024 get one each.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <vector>

namespace understudy::engine {

class Buckets {
 public:
  using Key = std::uint32_t;
  static constexpr unsigned kFractionBits = 9;
  static constexpr unsigned kPageBits = 12;  // The sign and the exponent.
  /// Above every key. No number has the key 0 either.
  static constexpr Key kEnd = Key{1} << (kPageBits + kFractionBits);

  /// Keys ascend with the values.
  static Key key_of(double value) {
    const auto bits = std::bit_cast<std::int64_t>(value);
    return static_cast<Key>(static_cast<std::uint64_t>(bits ^ (bits >> 63 | INT64_MIN)) >>
                            (64 - kPageBits - kFractionBits));
  }

  void add(Key key, std::uint32_t vertex) {
    std::unique_ptr<Page>& page = pages_[key >> kFractionBits];
    if (!page) page = std::make_unique<Page>();
    at(key).push_back(vertex);
    least_ = std::min(least_, key);
    most_ = std::max(most_, key);
  }

  /// The key of the first bucket that is not empty, or `kEnd`.
  Key least() {
    while (least_ <= most_) {
      if (!pages_[least_ >> kFractionBits]) {
        least_ |= kPageSize - 1;
      } else if (!at(least_).empty()) {
        return least_;
      } else {
        at(least_).shrink_to_fit();
      }
      ++least_;
    }
    most_ = 0;
    return least_ = kEnd;
  }

  /// A bucket that has been added to.
  std::vector<std::uint32_t>& at(Key key) {
    return (*pages_[key >> kFractionBits])[key % kPageSize];
  }

 private:
  static constexpr Key kPageSize = Key{1} << kFractionBits;
  using Page = std::array<std::vector<std::uint32_t>, kPageSize>;

  std::vector<std::unique_ptr<Page>> pages_{std::size_t{1} << kPageBits};
  Key least_ = kEnd;
  Key most_ = 0;
};

}  // namespace understudy::engine
